import { invalid } from "../../../core/errors.ts";
import type { JsonObject } from "../../../core/json.ts";
import { count } from "../../../core/wording.ts";
import { foreignTo, languageOf, nameOfLanguage } from "../../../text/language.ts";
import { containsPhrase, foldText } from "../../../text/phrase.ts";
import { type Category, describeCategories } from "./categories.ts";
import { answerTo, faultIn } from "./corpus-checks.ts";
import { evidenceIn, evidenceRule, evidenceSchema, sourcesOf } from "./evidence.ts";
import type { Library, Passage } from "./library.ts";
import type { Materials, Method } from "./method.ts";
import { askFor, lessons, listSchema, passageTexts, phrasesAt, queryOf, textAt, textSchema } from "./query.ts";
import type { Counts } from "./quotas.ts";
import { inTurn } from "./seeded.ts";
import { Spread, type Start } from "./spread.ts";

/** `rank` counts the slot's category, so that its kinds of question come in turn. */
type CorpusSlot = Start & { readonly category: string; readonly rank: number };

const usualShares: Counts = {
  factual: 12,
  reference_lookup: 4,
  multi_hop: 4,
  cross_lingual: 3,
  acronym: 2,
  unanswerable: 5,
};

const strayLanguage =
  "the model does not always write in its document's language: each case's `lang` says which, and generate.language drops such drafts";

/** Drafts each case from passages of the suite's documents, which it must quote. */
export async function fromCorpus(materials: Materials, library: Library): Promise<Method<CorpusSlot>> {
  const { model, settings, resources, seed, instructions, counts } = materials;
  const own = Object.keys(settings.categories ?? {}).map((name) => [name, 1] as const);
  const shares = counts ?? (own.length > 0 ? Object.fromEntries(own) : usualShares);
  const names = Object.keys(shares).filter((name) => shares[name] !== 0);
  const categories = await describeCategories(names, settings.categories, resources);
  const categoryOf = (name: string): Category => categories.get(name) as Category;
  const spread = new Spread(library, seed);
  const spoken = library.documents.map(({ language }) => language);
  const suits = (category: Category): boolean =>
    spread.fitting(category).length > 0 && category.documents <= library.documents.length;

  function languageFor({ source }: Passage, { translated }: Category): string | undefined {
    const written = library.document(source).language;
    if (translated) return foreignTo(written, [settings.language, ...spoken]);
    return settings.language ?? written;
  }

  return {
    identity: { corpus: library.hash, categories: Object.fromEntries(categories) as unknown as JsonObject },
    shares: Object.fromEntries(
      Object.entries(shares).filter(([name]) => shares !== usualShares || suits(categoryOf(name))),
    ),

    plan(wanted, existing) {
      const listed = wanted.filter((name) => name !== undefined);
      const tooWide = listed.find((name) => categoryOf(name).documents > library.documents.length);
      if (tooWide !== undefined) {
        const needs = `"${tooWide}" needs ${categoryOf(tooWide).documents} documents`;
        throw invalid(`${needs}, and the corpus has ${count(library.documents.length, "document")}`, {
          fix: "add documents, or take the category out of verify.counts",
        });
      }
      return spread.starts(listed.map(categoryOf), existing).map((start, index) => {
        const category = inTurn(listed, index);
        const held = existing.filter((testCase) => testCase.category === category).length;
        return { ...start, category, rank: held + index - listed.indexOf(category) };
      });
    },

    async draw(slot, { step, known, setback }) {
      const category = categoryOf(slot.category);
      const answers = category.expects === "answer";
      const { passages, focus } = spread.excerpt(slot, category, step.repeat);
      const lang = languageFor(passages[0], category);
      const near = known.filter((other) =>
        answers ? other.sources.includes(passages[0].source) : other.category === slot.category,
      );
      const asked = near.map(({ input }) => input);
      const { advice, texts } = lessons(asked, setback, step);
      const query = queryOf(
        [
          "Write one test case for an assistant that answers from an organisation's documents.",
          `Kind of case: ${inTurn(category.asks, slot.rank)}`,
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
      // A sound case in another language is worth one more draw, unless the language is its point.
      const insists = step.repeat === 1 || category.translated || settings.language;
      const written = insists ? lang : (languageOf(input) ?? lang);
      if (lang && written !== lang) resources.notify(strayLanguage);
      return {
        category: slot.category,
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

    async check(slot, draft, step) {
      const category = categoryOf(slot.category);
      const fault = faultIn(draft, category, library);
      return fault ?? (category.expects === "absence" ? answerTo(draft, library, model, step) : undefined);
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
