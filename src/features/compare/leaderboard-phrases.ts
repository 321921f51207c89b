import { count, dollars, grouped, some } from "../../core/wording.ts";
import { roughNote, type Table } from "../../report/metric-tables.ts";
import { none, signed, signedInterval } from "../../report/numerals.ts";
import { describeEarlyStop, duration, type Facts, factsOf, interval, number } from "../../report/phrases.ts";
import type { Effect } from "../../results/factor-effects.ts";
import type { Verdict } from "../../results/summary.ts";
import type { Leaderboard, LeaderboardEntry } from "./leaderboard.ts";
import { describeMismatches, describeUnstable, pValue } from "./phrases.ts";

type LeaderboardColumn = readonly [head: string, cell: (entry: LeaderboardEntry) => string];

const mostFacts = 8;

export const nounOf = ({ leaderboard }: Leaderboard): string =>
  leaderboard.every(({ variant }) => variant) ? "variant" : "run";

export function describeRanks({ ranks }: LeaderboardEntry): string {
  return ranks === null ? none : [...new Set(ranks)].join("-");
}

export function describeLead({ lead }: LeaderboardEntry): string {
  return lead === null ? "" : !lead.separable ? "not separable" : lead.difference > 0 ? "ahead" : "behind";
}

export const thousandAnswers = (cost: number | null): string => (cost === null ? "unknown" : dollars(cost * 1000));

function tableOf(columns: readonly (LeaderboardColumn | false)[], entries: readonly LeaderboardEntry[]): Table {
  const kept = columns.filter((column) => column !== false);
  return { head: kept.map(([head]) => head), rows: entries.map((entry) => kept.map(([, cell]) => cell(entry))) };
}

const nameColumn = (board: Leaderboard): LeaderboardColumn => [
  nounOf(board) === "run" ? "Label" : "Variant",
  ({ label }) => label,
];

/** The columns of text come before the headline's, and those of figures from it on. */
export function leaderboardTable(board: Leaderboard): Table {
  const { leaderboard, headline, scale, rough } = board;
  const isRanked = board.notComparable === null;
  return tableOf(
    [
      isRanked && ["Rank", describeRanks],
      nameColumn(board),
      ["Run", ({ run }) => run],
      ["Status", shownStatus],
      isRanked && ["Against next", describeLead],
      [headline, ({ mean }) => number(mean, scale)],
      ["95% interval", ({ low, high }) => `${rough && low !== null ? "~" : ""}${interval({ low, high, scale })}`],
      isRanked && ["Lead", ({ lead }) => (lead ? signed(lead.difference, scale) : "")],
      isRanked && ["Adjusted p", ({ lead }) => (lead ? pValue(lead.adjustedP) : "")],
      leaderboard.some(({ errors }) => errors > 0) && ["Errors", ({ errors }) => grouped(errors)],
      leaderboard.some(({ unfinished }) => unfinished > 0) && ["Unfinished", ({ unfinished }) => grouped(unfinished)],
      leaderboard.some(({ asked }) => asked !== undefined) && ["Asked", ({ asked, cases }) => grouped(asked ?? cases)],
    ],
    leaderboard,
  );
}

/** Absent when no run's cost or latency is known. */
export function expenseTable(board: Leaderboard, entries = board.leaderboard): Table | undefined {
  const has = (key: "costPerAnswer" | "latency"): boolean => board.leaderboard.some((entry) => entry[key] !== null);
  if (!has("costPerAnswer") && !has("latency")) return undefined;
  const isRanked = board.notComparable === null;
  const standing = ({ frontier: { overall } }: LeaderboardEntry): string =>
    overall === null ? none : overall ? "yes" : "no";
  return tableOf(
    [
      nameColumn(board),
      isRanked && [board.headline, ({ mean }) => number(mean, board.scale)],
      has("costPerAnswer") && ["Cost of 1,000", ({ costPerAnswer }) => thousandAnswers(costPerAnswer)],
      has("latency") && ["Latency", ({ latency }) => (latency === null ? "unknown" : duration(latency))],
      has("latency") && ["p95", ({ latencyP95 }) => duration(latencyP95)],
      isRanked && ["Unbeaten", standing],
    ],
    entries,
  );
}

export const describeChange = ({ factor, from, to }: Effect): string => `${factor}: ${from} → ${to}`;

/** With one factor, the leaderboard already says it all. */
export function shownEffects({ effects, leaderboard }: Leaderboard): readonly Effect[] {
  return Object.keys(leaderboard[0]?.variant ?? {}).length > 1 ? effects : [];
}

export function effectTable(board: Leaderboard): Table | undefined {
  const { headline, scale } = board;
  const rows = shownEffects(board).map((effect) => [
    `${describeChange(effect)}${effect.interactions.length > 0 ? " *" : ""}`,
    signed(effect.difference, scale),
    `${effect.rough ? "~" : ""}${signedInterval(effect, scale)}`,
    pValue(effect.adjustedP),
    grouped(effect.cases),
  ]);
  return rows.length > 0
    ? { head: [`Effect on ${headline}`, "Change", "95% interval", "Adjusted p", "Cases"], rows }
    : undefined;
}

export function effectNotes(board: Leaderboard): string[] {
  const effects = shownEffects(board);
  const interactions = effects.flatMap((effect) =>
    effect.interactions.map(({ factor, least, most }) => {
      const [low, high] = [least, most].map(
        ({ value, difference }) => `${signed(difference, board.scale)} at ${factor}=${value}`,
      );
      return `* ${describeChange(effect)} depends on ${factor}, so its average misleads: ${low}, ${high}.`;
    }),
  );
  const partial = effects.filter(({ missing }) => missing > 0).map(describeChange);
  return [
    ...interactions.slice(0, mostFacts),
    interactions.length > mostFacts && `* And ${count(interactions.length - mostFacts, "more interaction")}.`,
    partial.length > 0 &&
      `Some variants have no score, so these leave out the combinations that need them: ${some(partial)}.`,
  ].filter((note) => note !== false);
}

export function rankingNotes(board: Leaderboard): string[] {
  const { leaderboard, notComparable, rough } = board;
  const noun = nounOf(board);
  return [
    !notComparable && `Rank is the range that paired tests leave open, allowing for every pair of ${noun}s (Holm).`,
    !notComparable &&
      leaderboard.some(({ errors }) => errors > 0) &&
      "Errors rank as the worst score. Intervals and tests hold whatever they would have scored.",
    !notComparable &&
      leaderboard.some(({ unfinished }) => unfinished > 0) &&
      "Unfinished cases rank as the worst score, until `--resume` asks them.",
    leaderboard.some(({ asked }) => asked !== undefined) &&
      `Some ${noun}s stopped early. Two are paired on the cases that both were asked, by tests and intervals that hold after stopping.`,
    rough && roughNote,
  ].filter((note) => note !== false);
}

export const expenseNote =
  "Cost and mean latency are those of the target's answers. Unbeaten: no other is as good on all counts and detectably better on one.";

/** Why a run did not pass: what stopped it, its gates, or else how it ended. */
/** A run without a gate has passed nothing. */
export function shownStatus({ status, gates }: Pick<LeaderboardEntry, "status" | "gates">): Verdict {
  return status === "passed" && gates.length === 0 ? "finished" : status;
}

export function describeStatus({ gates, reason, status, stopped, earlyStop }: LeaderboardEntry): string {
  if (status === "inconclusive" && stopped !== undefined) return stopped.replace(/\.$/, "");
  const own = gates
    .filter((gate) => gate.status === status)
    .map(
      ({ rule, value, reason: why }) =>
        `${rule} (${value}${why && status === "inconclusive" ? `, ${why.split("\n")[0]}` : ""})`,
    );
  if (own.length === 0) return reason;
  const isBeaten = status === "inconclusive" && earlyStop?.reason === "beaten";
  return `${own.join("; ")}${isBeaten ? `. It stopped ${describeEarlyStop(earlyStop)}` : ""}`;
}

export function describeAbsent({ experiment, leaderboard: { length } }: Leaderboard): string | false {
  if (experiment === undefined || experiment.size <= length) return false;
  return `${experiment.size - length} of the experiment's ${count(experiment.size, "variant")}`;
}

export function leaderboardFacts(board: Leaderboard, most = Infinity): Facts {
  const { leaderboard, notComparable } = board;
  const listed = (label: string, texts: readonly string[]): Facts =>
    [...texts.slice(0, most), ...(texts.length > most ? [`and ${grouped(texts.length - most)} more`] : [])].map(
      (text, index) => [index === 0 ? label : "", text],
    );
  function having(status: string): string[] {
    const entries = leaderboard.filter((one) => one.status === status);
    return [...new Set(entries.map(describeStatus))].map((why) => {
      const labels = entries.filter((one) => describeStatus(one) === why).map(({ label }) => label);
      return `${some(labels, labels.length, most)}: ${why}`;
    });
  }
  const unstable = leaderboard.filter((one) => one.unstable.length > 0);
  return [
    ...listed(
      "Changed",
      leaderboard.flatMap(({ label, change }) => (change ? `${label}: ${change}` : [])),
    ),
    ...listed("Failed", having("failed")),
    ...listed("Inconclusive", having("inconclusive")),
    ...listed(
      "Unstable",
      unstable.map((one) => `${one.label}: ${describeUnstable(one)}`),
    ),
    ...factsOf([["Absent", describeAbsent(board)]]),
    ...(notComparable ? [] : describeMismatches(board, "counted as missing evidence")),
  ];
}
