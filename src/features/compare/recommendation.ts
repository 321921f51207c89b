import type { Paired } from "../../results/paired.ts";
import type { PairedTests } from "../../results/ranking.ts";
import type { Contender } from "./contender.ts";
import type { TradeOffs } from "./trade-offs.ts";

/** Which run to ship. Runs are named by their ids. */
export interface Recommendation {
  /** The only leader, unless a run is `undecided`. */
  readonly ship: string | null;
  /** The runs that passed with more than the worst score, and that no other such run is ahead of. */
  readonly leaders: readonly string[];
  /** The inconclusive runs that rank above every leader, and would be chosen if they passed. */
  readonly undecided: readonly string[];
  /** Among several leaders, those that cost least and those that answer soonest, where they detectably differ. */
  readonly cheapest: readonly string[];
  readonly fastest: readonly string[];
  /** For each of those but the first leader, the most that it may score under that one: the end of their 95% interval. */
  readonly shortfalls: Readonly<Record<string, number>>;
  /** The cases that would tell the first two leaders apart. Null when it is errors or unasked cases that prevent it. */
  readonly needed: Paired["needed"];
}

export const noRecommendation: Recommendation = {
  ship: null,
  leaders: [],
  undecided: [],
  cheapest: [],
  fastest: [],
  shortfalls: {},
  needed: null,
};

export function recommend(
  ranked: readonly Contender[],
  tests: PairedTests<Contender>,
  tradeOffs: TradeOffs,
  worstScore: number,
): Recommendation {
  const scored = ranked.filter(({ estimate }) => estimate);
  const passed = scored.filter(({ status, estimate }) => status === "passed" && estimate?.mean !== worstScore);
  const leaders = passed.filter((run) => !passed.some((other) => tests.isAhead(other, run)));
  const [first, second] = leaders;
  if (first === undefined) return noRecommendation;
  const undecided = scored.slice(0, scored.indexOf(first)).filter(({ status }) => status === "inconclusive");
  // A run that ties only because its errors might have been right is not offered as the cheap or the fast choice.
  const floor = first.estimate?.low as number;
  const sound = leaders.filter(
    ({ estimate, errors, unfinished }) => errors + unfinished === 0 || (estimate?.lowest as number) >= floor,
  );
  const ids = (runs: readonly Contender[]): string[] => runs.map(({ info }) => info.id);
  const [cheapest, fastest] = [tradeOffs.least("cost", sound), tradeOffs.least("latency", sound)];
  const shortfalls = [...cheapest, ...fastest].flatMap((run) => {
    const lead = tests.lead(first, run);
    return lead ? [[run.info.id, lead.high] as const] : [];
  });
  return {
    ship: second || undecided.length > 0 ? null : first.info.id,
    leaders: ids(leaders),
    undecided: ids(undecided),
    cheapest: ids(cheapest),
    fastest: ids(fastest),
    shortfalls: Object.fromEntries(shortfalls),
    needed: (second && sound.includes(second) && tests.lead(first, second)?.needed) || null,
  };
}
