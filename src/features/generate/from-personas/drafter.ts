import * as z from "zod";
import { knownField } from "../../../core/case-field.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Template } from "../../../core/resources.ts";
import { type Article, citedArticles, describeArticle, sameArticle } from "../../../scorers/references/articles.ts";
import { nameOfLanguage } from "../../../text/language.ts";
import { compileTemplate } from "../../../text/template.ts";
import { type CorpusPassage, termsOf } from "../corpus.ts";
import { type DraftCase, type Drafter, type DraftingInputs, type Drop, drop } from "../drafter.ts";
import { evidenceFault, evidenceIn, evidenceRule, evidenceSchema, sourcesOf } from "../evidence.ts";
import { askFor, passageTexts, queryOf, retryHints, textAt, textSchema } from "../prompt.ts";
import { cyclic, pick } from "../seeded.ts";
import { articleFinder } from "./articles.ts";
import { type AttributeGrid, type Combination, combinations, unused } from "./grid.ts";

const attribute = z
  .string()
  .refine((name) => knownField(name) === undefined, "is the name of a field of cases, so an attribute needs another");
const grid = z.record(attribute, z.array(z.string().min(1)).min(1));

/** The file that `generate.personas` names. Its prompts see each attribute by its name. */
export const personasFile = z.strictObject({
  personas: grid.describe("The values of each attribute of a persona"),
  topics: grid.optional().describe("The values of each attribute of a question, dealt apart from the personas"),
  question: z.string().min(1).describe("The prompt that asks for a persona's situation and question"),
  truth: z.string().min(1).describe("The prompt that asks for the ground truth of that question"),
  articles: z.boolean().optional().describe("Whether the ground truth must cite articles of French law"),
});
type PersonasFile = z.output<typeof personasFile>;

type PersonaSpec = { readonly category?: string; readonly persona: Combination; readonly topic: Combination };

/** What each part of the ground truth holds, by the name of its column. */
export type Criteria = Readonly<Record<string, string>>;

const passagesShown = 4;

/** Drafts a question as a persona would ask it, and then its ground truth. */
export async function personaDrafter(
  { model, settings, resources, seed, instructions, corpus }: DraftingInputs,
  { file, ...recipe }: PersonasFile & { readonly file: string },
  criteria: Criteria = { reference: "the right answer" },
): Promise<Drafter<PersonaSpec>> {
  const { personas, topics = {}, articles } = recipe;
  const keys = Object.keys(criteria);
  const sample = { category: "", ...combinations({ ...personas, ...topics }, 1)[0] };
  const prompts = {
    question: await compile(recipe.question, `${file} (question)`, sample),
    truth: await compile(recipe.truth, `${file} (truth)`, sample),
  };
  const guidance = [settings.language && `Write in ${nameOfLanguage(settings.language)}.`, instructions];
  const documentOf = corpus && articleFinder(corpus);
  const quotes = corpus !== undefined && !articles;
  const truthOf = ({ reference, fields }: DraftCase): string[] =>
    keys.map((key) => textAt({ reference, ...fields }, key));

  /** With a corpus, a question is drawn from a passage on its topic, so that the corpus can answer it. */
  function startingPassages(spec: PersonaSpec, draw: number): CorpusPassage[] {
    if (!corpus) return [];
    const found = corpus.search(Object.values(spec.topic).join(" ")).slice(0, 50);
    return [pick(found.length > 0 ? found : pick(corpus.documents, seed, spec, draw).passages, seed, spec, draw)];
  }

  function articleFault(question: string, cited: readonly Article[]): Drop | undefined {
    // With no text to cite from, to demand an article is to invite an invented one.
    if (corpus && cited.length === 0) return drop("incomplete", "its ground truth cites no article");
    if (cited.length === 0) resources.notify("some ground truths cite no article: review those first");
    const given = citedArticles(question).find((article) => cited.some((other) => sameArticle(article, other)));
    if (given) return drop("giveaway", `the question cites article ${describeArticle(given)}`);
    const missing = documentOf ? cited.filter((article) => documentOf(article) === undefined) : [];
    if (missing.length === 0) return undefined;
    return drop("article", `the corpus has no article ${missing.map(describeArticle).join(", ")}`);
  }

  return {
    identity: { ...recipe, criteria, corpus: corpus?.hash },

    plan(categories, existing) {
      const choose = (grid: AttributeGrid, name: string): Combination[] =>
        unused(combinations(grid, existing.length + categories.length, seed, name), existing);
      const [people, subjects] = [choose(personas, "personas"), choose(topics, "topics")];
      return categories.map((category, at) => ({ category, persona: cyclic(people, at), topic: cyclic(subjects, at) }));
    },

    async draft(spec, { step, known, lastDrop }) {
      const { category, persona, topic } = spec;
      const scope = { category: category ?? "", ...persona, ...topic };
      const near = known.filter(({ fields }) => Object.entries(topic).every(([name, value]) => fields[name] === value));
      const asked = near.map(({ input }) => input);
      const { advice, texts } = retryHints(asked, lastDrop, step);
      const starting = startingPassages(spec, step.repeat);
      const questionQuery = queryOf(
        [prompts.question.render(scope), corpus && "Ask something that the passage settles.", ...guidance, ...advice],
        { ...passageTexts(starting), ...texts },
        { situation: textSchema(800), question: textSchema(1200) },
      );
      const scenario = await askFor(model, questionQuery, step);
      if (typeof scenario === "string") return scenario;
      const [situation, question] = [textAt(scenario, "situation"), textAt(scenario, "question")];
      if (!question) return "the reply holds no question";

      const passages = [...new Set([...starting, ...(corpus?.search(question) ?? [])])].slice(0, passagesShown);
      const parts = [...Object.entries(criteria).map(([key, holds]) => `${key}: ${holds}`), quotes && evidenceRule];
      const truthQuery = queryOf(
        [
          prompts.truth.render(scope),
          parts.flatMap((part) => (part ? `- ${part}` : [])).join("\n"),
          corpus && "Rest on the passages alone, and cite nothing that they do not set out.",
          ...guidance,
        ],
        { question, ...passageTexts(passages) },
        {
          ...(quotes && { evidence: evidenceSchema(passages) }),
          ...Object.fromEntries(keys.map((key) => [key, textSchema(1000)])),
        },
      );
      const reply = await askFor(model, truthQuery, step);
      if (typeof reply === "string") return reply;
      const truth = Object.fromEntries(keys.map((key) => [key, textAt(reply, key)]));
      const { reference, ...columns } = truth;
      const evidence = quotes ? evidenceIn(reply, passages) : [];
      const documents = citedArticles(Object.values(truth).join("\n")).flatMap(
        (article) => documentOf?.(article) ?? [],
      );
      const checked = corpus ? "checked" : "unchecked";
      return {
        category,
        input: question,
        reference,
        must_include: [],
        must_not_include: [],
        sources: articles ? [...new Set(documents)] : sourcesOf(evidence),
        evidence,
        fields: { ...columns, ...topic, ...persona, situation, articles: articles ? checked : undefined },
      };
    },

    async check(_, draft) {
      const truth = truthOf(draft);
      if (truth.includes("")) return drop("incomplete", `it has no ${keys[truth.indexOf("")]}`);
      const words = (text: string): string => ` ${termsOf(text).join(" ")} `;
      const given = truth.find((part) => words(draft.input).includes(words(part)));
      if (given) return drop("giveaway", `the question holds "${given}"`);
      if (articles) return articleFault(draft.input, citedArticles(truth.join("\n")));
      return corpus && evidenceFault(draft.evidence, corpus);
    },
  };
}

/** Renders the prompt once, so that a misspelt attribute is found before any call. */
async function compile(text: string, file: string, sample: JsonObject): Promise<Template> {
  const template = await compileTemplate({ text, file }, { known: Object.keys(sample) });
  template.render(sample);
  return template;
}
