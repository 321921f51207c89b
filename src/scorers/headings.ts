import * as z from "zod";
import { ok } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Scorer } from "../core/scorer.ts";
import { type Folded, finderOf, foldText, type PhraseFinder } from "../text/phrase.ts";
import { metricName } from "./metric-name.ts";
import { listing } from "./verdict.ts";

const spelling = z.string().regex(/\S/, "a heading cannot be blank");
const list = z
  .array(z.union([spelling, z.array(spelling).min(1)]))
  .min(1)
  .describe("The headings that an answer must have. One with several spellings is a list of them.");

export const headings = scorerKind({
  options: z.union([
    list,
    z.strictObject({ headings: list, name: metricName.describe('The metric\'s name. Default: "format".') }),
  ]),
  async build(options): Promise<Scorer> {
    const { headings: given, name = "format" } = Array.isArray(options) ? { headings: options } : options;
    const wanted = given.map((heading) => [heading].flat().map((text) => text.replace(/\s?[:：]$/, "")));
    const finders = wanted.map((spellings) => spellings.map((text) => finderOf(text.toLowerCase())));
    return {
      name,
      kind: "headings",
      identity: { headings: wanted },
      metrics: [{ name, scale: [0, 1], kind: "rate" }],
      applies: () => [name],
      score(_, { text }) {
        const folded = foldText(text);
        const missing = wanted.filter((_, at) => !finders[at]?.some((find) => hasHeading(folded, find)));
        const names = missing.flatMap((spellings) => spellings.slice(0, 1));
        const reason = listing("has no heading", names);
        return { [name]: ok(reason ? { value: 0, reason } : { value: 1 }) };
      },
    };
  },
});

/** A line's start, a bullet or a table's cell, then any marks, tags and numbering. */
const opensLine = /[\n•|](?:<\w+>|[^\p{L}\n]|(?:[a-z]|[ivx]{2,4})[.)])*$/u;
const closesHeading = /^(?:<\/\w+>|[*_ \t"\]])*(?:\([^)\n]*\)[*_ ]*)?(?:[:|\r\n】→]|- |$)/;
/** Where line ends were lost, a heading still follows a sentence and takes a colon. */
const opensSentence = /[.!?;。][ *_-]*$/;
const colon = /^[*_ ]*:/;

function hasHeading(folded: Folded, find: PhraseFinder): boolean {
  const { text } = folded;
  return find(folded).some(([start, end]) => {
    const before = start > 24 ? text.slice(start - 24, start) : `\n${text.slice(0, start)}`;
    const after = text.slice(end, end + 80);
    if (opensSentence.test(before) && colon.test(after)) return true;
    return opensLine.test(before) && (closesHeading.test(after) || (/\*\*$/.test(before) && /^\.?\*\*/.test(after)));
  });
}
