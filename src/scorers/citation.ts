import type { Answer } from "../core/answer.ts";
import { failed, type Outcome } from "../core/outcome.ts";
import type { Score } from "../core/scorer.ts";
import { citedIn } from "../text/citations.ts";
import { isDocument } from "../text/source.ts";
import { unmetSources, wiringFault } from "../text/source-match.ts";
import { listing, verdict } from "./verdict.ts";

/** Whether an answer cites every expected source: in its `citations`, or else in `text`. */
export function checkCitations(expected: readonly string[], answer: Answer, text: string): Outcome<Score> {
  const { citations = [], sources = [] } = answer;
  const listed = citations.map((citation) => {
    const isNumber = typeof citation === "string" && /^\[?\d+\]?$/.test(citation);
    const isPlace = isNumber && !sources.some((source) => isDocument(source, citation));
    return (isPlace ? sources[Number(citation.replace(/\D/g, "")) - 1] : undefined) ?? citation;
  });
  const cited = listed.length > 0 ? listed : citedIn(text, expected, sources);
  const uncited = unmetSources(expected, cited);
  // What the answer wrote is its own doing. What the target's code returned may be wired wrongly.
  const returned = listed.length > 0 ? listed : cited.filter((source) => sources.includes(source));
  const fault = wiringFault(listed.length > 0 ? expected : uncited, returned, "citations");
  return fault && (listed.length > 0 || uncited.length > 0)
    ? failed(fault)
    : verdict(listing("does not cite", uncited));
}
