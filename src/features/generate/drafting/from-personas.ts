import type { JsonObject } from "../../../core/json.ts";
import type { Template } from "../../../core/resources.ts";
import { type Article, citedArticles, describeArticle, sameArticle } from "../../../scorers/references/articles.ts";
import { nameOfLanguage } from "../../../text/language.ts";
import { compileTemplate } from "../../../text/template.ts";
import { termsOf } from "./content-words.ts";
import { evidenceFault, evidenceIn, evidenceRule, evidenceSchema, sourcesOf } from "./evidence.ts";
import { type Combination, combinations, type Grid, unused } from "./grid.ts";
import type { Passage } from "./library.ts";
import { type Draft, type Drop, drop, type Materials, type Method } from "./method.ts";
import type { PersonasFile } from "./personas-file.ts";
import { askFor, lessons, passageTexts, queryOf, textAt, textSchema } from "./query.ts";
import { inTurn, pick } from "./seeded.ts";
import { articleFinder } from "./statutes.ts";

type PersonaSlot = { readonly category?: string; readonly persona: Combination; readonly topic: Combination };

/** What each part of the ground truth holds, by the name of its column. */
export type Criteria = Readonly<Record<string, string>>;

const passagesShown = 4;

/** Drafts a question as a persona would ask it, and then its ground truth. */
export async function fromPersonas(
  { model, settings, resources, seed, instructions, library }: Materials,
  { file, ...recipe }: PersonasFile & { readonly file: string },
  criteria: Criteria = { reference: "the right answer" },
): Promise<Method<PersonaSlot>> {
  const { personas, topics = {}, articles } = recipe;
  const keys = Object.keys(criteria);
  const sample = { category: "", ...combinations({ ...personas, ...topics }, 1)[0] };
  const prompts = {
    question: await compile(recipe.question, `${file} (question)`, sample),
    truth: await compile(recipe.truth, `${file} (truth)`, sample),
  };
  const guidance = [settings.language && `Write in ${nameOfLanguage(settings.language)}.`, instructions];
  const holderOf = library && articleFinder(library);
  const quotes = library !== undefined && !articles;
  const truthOf = ({ reference, fields }: Draft): string[] => keys.map((key) => textAt({ reference, ...fields }, key));

  /** With a corpus, a question is drawn from a passage on its topic, so that the corpus can answer it. */
  function inspiration(slot: PersonaSlot, draw: number): Passage[] {
    if (!library) return [];
    const found = library.search(Object.values(slot.topic).join(" ")).slice(0, 50);
    return [pick(found.length > 0 ? found : pick(library.documents, seed, slot, draw).passages, seed, slot, draw)];
  }

  function articleFault(question: string, cited: readonly Article[]): Drop | undefined {
    // With no text to cite from, to demand an article is to invite an invented one.
    if (library && cited.length === 0) return drop("incomplete", "its ground truth cites no article");
    if (cited.length === 0) resources.notify("some ground truths cite no article: review those first");
    const given = citedArticles(question).find((article) => cited.some((other) => sameArticle(article, other)));
    if (given) return drop("giveaway", `the question cites article ${describeArticle(given)}`);
    const missing = holderOf ? cited.filter((article) => holderOf(article) === undefined) : [];
    if (missing.length === 0) return undefined;
    return drop("article", `the corpus has no article ${missing.map(describeArticle).join(", ")}`);
  }

  return {
    identity: { ...recipe, criteria, corpus: library?.hash },

    plan(categories, existing) {
      const deal = (grid: Grid, name: string): Combination[] =>
        unused(combinations(grid, existing.length + categories.length, seed, name), existing);
      const [people, subjects] = [deal(personas, "personas"), deal(topics, "topics")];
      return categories.map((category, at) => ({ category, persona: inTurn(people, at), topic: inTurn(subjects, at) }));
    },

    async draw(slot, { step, known, setback }) {
      const { category, persona, topic } = slot;
      const scope = { category: category ?? "", ...persona, ...topic };
      const near = known.filter(({ fields }) => Object.entries(topic).every(([name, value]) => fields[name] === value));
      const asked = near.map(({ input }) => input);
      const { advice, texts } = lessons(asked, setback, step);
      const read = inspiration(slot, step.repeat);
      const questionQuery = queryOf(
        [prompts.question.render(scope), library && "Ask something that the passage settles.", ...guidance, ...advice],
        { ...passageTexts(read), ...texts },
        { situation: textSchema(800), question: textSchema(1200) },
      );
      const story = await askFor(model, questionQuery, step);
      if (typeof story === "string") return story;
      const [situation, question] = [textAt(story, "situation"), textAt(story, "question")];
      if (!question) return "the reply holds no question";

      const passages = [...new Set([...read, ...(library?.search(question) ?? [])])].slice(0, passagesShown);
      const parts = [...Object.entries(criteria).map(([key, holds]) => `${key}: ${holds}`), quotes && evidenceRule];
      const truthQuery = queryOf(
        [
          prompts.truth.render(scope),
          parts.flatMap((part) => (part ? `- ${part}` : [])).join("\n"),
          library && "Rest on the passages alone, and cite nothing that they do not set out.",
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
      const holders = citedArticles(Object.values(truth).join("\n")).flatMap((article) => holderOf?.(article) ?? []);
      const checked = library ? "checked" : "unchecked";
      return {
        category,
        input: question,
        reference,
        must_include: [],
        must_not_include: [],
        sources: articles ? [...new Set(holders)] : sourcesOf(evidence),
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
      return library && evidenceFault(draft.evidence, library);
    },
  };
}

/** Renders the prompt once, so that a misspelt attribute is found before any call. */
async function compile(text: string, file: string, sample: JsonObject): Promise<Template> {
  const template = await compileTemplate({ text, file }, { known: Object.keys(sample) });
  template.render(sample);
  return template;
}
