import { contradictions, referenceFaults } from "../../../cases/rules.ts";
import type { Model, ModelReply } from "../../../core/model.ts";
import { failed, type Outcome, ok } from "../../../core/outcome.ts";
import type { StepContext } from "../../../core/step.ts";
import { ask } from "../../../scorers/judge/ask.ts";
import { entryOf } from "../../../scorers/judge/reply.ts";
import { booleanOf } from "../../../text/cells.ts";
import { languageOf, nameOfLanguage } from "../../../text/language.ts";
import { containsPhrase, foldText } from "../../../text/phrase.ts";
import type { SearchableCorpus } from "../corpus.ts";
import { type DraftCase, type Drop, drop } from "../drafter.ts";
import { evidenceFault, independentSources } from "../evidence.ts";
import { objectIn, passageTexts, queryOf, textAt, textSchema } from "../prompt.ts";
import type { Category } from "./categories.ts";

const passagesSearched = 4;

/** The first thing that code can find wrong with a draft. */
export function draftFault(draft: DraftCase, category: Category, corpus: SearchableCorpus): Drop | undefined {
  const { input, evidence, must_include, sources, fields } = draft;
  const unproven = evidenceFault(evidence, corpus);
  if (unproven) return unproven;
  const missing = missingPart(draft, category);
  if (missing) return drop("incomplete", `it has no ${missing}`);

  const unsupported = must_include.find((phrase) => !sources.some((id) => corpus.document(id).holds(phrase)));
  if (unsupported) return drop("unsupported", `"${unsupported}" is not in ${sources.join(" or ")}`);
  if (independentSources(evidence, corpus) < category.documents) {
    return drop("narrow", `it must quote ${category.documents} documents, each for a fact of its own`);
  }
  const given = must_include.find((phrase) => containsPhrase(foldText(input), phrase));
  if (given) return drop("giveaway", `the question holds the required phrase "${given}"`);
  const testCase = { ...draft, id: "" };
  const [finding] = [...contradictions(testCase, true), ...referenceFaults(testCase)];
  if (finding) return drop("inconsistent", finding.message);

  const language = languageOf(input);
  if (typeof fields.lang !== "string" || language === undefined || language === fields.lang) return undefined;
  return drop("language", `the question is in ${nameOfLanguage(language)}, not ${nameOfLanguage(fields.lang)}`);
}

function missingPart(draft: DraftCase, { expects }: Category): string | undefined {
  if (!draft.input) return "question";
  if (!draft.reference) return "reference";
  if (!draft.criterion) return "criterion";
  return expects === "answer" && draft.must_include.length === 0 ? "required phrase" : undefined;
}

/** Drops an unanswerable question if the model finds its answer in the corpus's best-matching passages. */
export async function answerableFault(
  { input }: DraftCase,
  corpus: SearchableCorpus,
  model: Model,
  step: StepContext,
): Promise<Drop | undefined> {
  const passages = corpus.search(input).slice(0, passagesSearched);
  if (passages.length === 0) return undefined;
  const query = queryOf(
    [
      "Decide whether the passages answer the question, in whole or in part. Use nothing that you know from elsewhere. If they do, copy the sentence that answers it as the quote. If they only deal with the same subject, leave the quote empty and set answered to false.",
    ],
    { question: input, ...passageTexts(passages) },
    { quote: textSchema(600), answered: { type: "boolean" } },
  );
  const verdict = await ask(model, query, readVerdict, step);
  if (verdict.status === "error") throw new Error(verdict.message);
  return verdict.status === "ok" ? verdict.value : undefined;
}

async function readVerdict(reply: ModelReply): Promise<Outcome<Drop | undefined>> {
  const object = await objectIn(reply);
  if (object.status !== "ok") return object;
  const answered = booleanOf(entryOf(object.value, ["answered"]));
  if (answered === undefined) return failed("the reply does not say whether the question is answered");
  return ok(answered ? drop("answerable", `a passage answers it: "${textAt(object.value, "quote")}"`) : undefined);
}
