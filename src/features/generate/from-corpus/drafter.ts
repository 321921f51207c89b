import { categoryDefaults } from "../../../cases/category-defaults.ts";
import { invalid } from "../../../core/errors.ts";
import type { JsonObject } from "../../../core/json.ts";
import { count } from "../../../core/wording.ts";
import { foreignTo, languageOf, nameOfLanguage } from "../../../text/language.ts";
import { containsPhrase, foldText } from "../../../text/phrase.ts";
import type { CorpusPassage, SearchableCorpus } from "../corpus.ts";
import type { Drafter, DraftingInputs } from "../drafter.ts";
import { evidenceIn, evidenceRule, evidenceSchema, sourcesOf } from "../evidence.ts";
import { askFor, listSchema, passageTexts, phrasesAt, queryOf, retryHints, textAt, textSchema } from "../prompt.ts";
import { cyclic } from "../seeded.ts";
import { type Category, describeCategories } from "./categories.ts";
import { answerableFault, draftFault } from "./checks.ts";
import { PassagePicker, type Start } from "./passage-picker.ts";

/** `rank` is the case's index within its category, which selects one of the category's prompts in rotation. */
type CorpusSpec = Start & { readonly category: string; readonly rank: number };

const wrongLanguageNotice =
  "the model does not always write in its document's language: each case's `lang` says which, and generate.language drops such drafts";

/** Drafts each case from passages of the suite's documents, which it must quote. */
export async function corpusDrafter(inputs: DraftingInputs, corpus: SearchableCorpus): Promise<Drafter<CorpusSpec>> {
  const { model, settings, resources, seed, instructions, counts } = inputs;
  const own = Object.keys(settings.categories ?? {}).map((name) => [name, 1] as const);
  const defaultShares = categoryDefaults().shares;
  const shares = counts ?? (own.length > 0 ? Object.fromEntries(own) : defaultShares);
  const names = Object.keys(shares).filter((name) => shares[name] !== 0);
  const categories = await describeCategories(names, settings.categories, resources);
  const categoryOf = (name: string): Category => categories.get(name) as Category;
  const picker = new PassagePicker(corpus, seed);
  const languages = corpus.documents.map(({ language }) => language);
  const corpusSupports = (category: Category): boolean =>
    picker.matching(category).length > 0 && category.documents <= corpus.documents.length;

  function languageFor({ source }: CorpusPassage, { translated }: Category): string | undefined {
    const written = corpus.document(source).language;
    if (translated) return foreignTo(written, [settings.language, ...languages]);
    return settings.language ?? written;
  }

  return {
    identity: { corpus: corpus.hash, categories: Object.fromEntries(categories) as unknown as JsonObject },
    shares: Object.fromEntries(
      Object.entries(shares).filter(([name]) => shares !== defaultShares || corpusSupports(categoryOf(name))),
    ),

    plan(wanted, existing) {
      const listed = wanted.filter((name) => name !== undefined);
      const tooWide = listed.find((name) => categoryOf(name).documents > corpus.documents.length);
      if (tooWide !== undefined) {
        const needs = `"${tooWide}" needs ${categoryOf(tooWide).documents} documents`;
        throw invalid(`${needs}, and the corpus has ${count(corpus.documents.length, "document")}`, {
          fix: "add documents, or take the category out of verify.counts",
        });
      }
      return picker.starts(listed.map(categoryOf), existing).map((start, index) => {
        const category = cyclic(listed, index);
        const held = existing.filter((testCase) => testCase.category === category).length;
        return { ...start, category, rank: held + index - listed.indexOf(category) };
      });
    },

    async draft(spec, { step, known, lastDrop }) {
      const category = categoryOf(spec.category);
      const answers = category.expects === "answer";
      const { passages, focus } = picker.excerpt(spec, category, step.repeat);
      const lang = languageFor(passages[0], category);
      const near = known.filter((other) =>
        answers ? other.sources.includes(passages[0].source) : other.category === spec.category,
      );
      const asked = near.map(({ input }) => input);
      const { advice, texts } = retryHints(asked, lastDrop, step);
      const query = queryOf(
        [
          "Write one test case for an assistant that answers from an organisation's documents.",
          `Kind of case: ${cyclic(category.asks, spec.rank)}`,
          `Write the question, the reference and the criterion in ${nameOfLanguage(lang)}. Start from the line under \`focus\` if it lends itself to this kind of case.`,
          rulesFor(answers),
          instructions,
          ...advice,
        ],
        { ...passageTexts(passages), focus, ...texts },
        {
          evidence: evidenceSchema(passages, category.documents),
          question: textSchema(500),
          reference: textSchema(800),
          ...(answers && { must_include: listSchema(textSchema(80), 1) }),
          must_not_include: listSchema(textSchema(80)),
          criterion: textSchema(400),
        },
      );
      const reply = await askFor(model, query, step);
      if (typeof reply === "string") return reply;
      const evidence = evidenceIn(reply, passages);
      const [input, reference] = [textAt(reply, "question"), textAt(reply, "reference")];
      // The wrong language drops only a first draft, unless the category or the suite sets the language.
      const enforcesLanguage = step.repeat === 1 || category.translated || settings.language;
      const written = enforcesLanguage ? lang : (languageOf(input) ?? lang);
      if (lang && written !== lang) resources.notify(wrongLanguageNotice);
      return {
        category: spec.category,
        input,
        reference,
        must_include: answers ? phrasesAt(reply, "must_include") : [],
        // "45 days, not 30" is a good reference, and only makes "30" a bad phrase to forbid.
        must_not_include: phrasesAt(reply, "must_not_include").filter(
          (phrase) => !containsPhrase(foldText(reference), phrase),
        ),
        sources: answers ? sourcesOf(evidence) : [],
        expect_refusal: !answers,
        criterion: textAt(reply, "criterion"),
        evidence,
        fields: { lang: written },
      };
    },

    async check(spec, draft, step) {
      const category = categoryOf(spec.category);
      const fault = draftFault(draft, category, corpus);
      return fault ?? (category.expects === "absence" ? answerableFault(draft, corpus, model, step) : undefined);
    },
  };
}

function rulesFor(answers: boolean): string {
  const rules = [
    evidenceRule,
    "question: as a user would put it who has not seen the passages. It stands alone, never speaks of a passage, and does not hold its own answer.",
    `reference: ${answers ? "the right answer" : "what a right refusal says"}, in a sentence or two.`,
    answers &&
      "must_include: one to three short phrases that any right answer holds, such as a figure with its unit or a name. Each is spelt as in the source, is in the reference, and is not in the question.",
    "must_not_include: short phrases that only a wrong answer would hold, if there are any. None is in the reference.",
    "criterion: one sentence that tells a grader what a right answer does.",
  ];
  return rules.flatMap((rule) => (rule ? `- ${rule}` : [])).join("\n");
}
