import type { BaselineResult, Status } from "../../results/gate-result.ts";
import { chanceOfDrop } from "./permutation.ts";

/** A case's scores on one metric: the baseline's, and this run's by repeat, re-asks included. */
export interface Trial {
  readonly id: string;
  /** Set when they are those of a part of a conversation, such as "turn 2", or of one pass rule, such as "forbidden". */
  readonly part?: string;
  /** Empty where the scorer had nothing to say of its answers, and so no objection. */
  readonly before: readonly number[];
  readonly now: readonly (number | "error" | "missing" | "skipped")[];
}

export interface Watched {
  readonly metric: string;
  readonly scale: readonly [number, number];
  /** Set for retrieval's recall. It is much steadier than answers are, so it needs less of the risk and no margin. */
  readonly isRecall?: boolean;
}

export interface Series extends Watched {
  readonly trials: readonly Trial[];
  /** A part may fall as a case does. The total counts cases alone. */
  readonly parts?: readonly Trial[];
}

export interface Setting {
  /** The run's planned repeats. */
  readonly repeats: number;
  /** The baseline's cases, with their parts, and its repeats. */
  readonly baseline: { readonly cases: number; readonly repeats: number };
  /** Set for a shard, which cannot judge the total. */
  readonly casesOnly?: boolean;
}

export interface GateDecision {
  /** Inconclusive as long as `asks` holds anything. */
  readonly status: Status;
  /** By case id, the repeat up to which it must now be asked. */
  readonly asks: ReadonlyMap<string, number>;
  /** The cases that have fallen on every answer of this run, with how many answers that is. */
  readonly fallen: readonly Fall[];
  /** The cases that have fallen if what is unknown of them is bad. */
  readonly doubted: readonly string[];
  /** Where the total looked low, the paired test that decided. */
  readonly drops: BaselineResult["drops"];
}

export interface Fall extends Pick<Trial, "id" | "part"> {
  readonly metric: string;
  readonly answers: number;
  readonly confirmed: boolean;
}

/** The chances of a false alarm that each test may take, shared among the metrics compared. They add up to 2%. */
const risk = { fallenCase: 0.005, lowTotal: 0.015 };

/**
 * A total this unlikely is looked at again, so an unchanged target pays for that at most this often. It is just under
 * the 1 in 4 of a lone failure after three passes, which re-asking that one case settles.
 */
const looksLow = 0.24;

export const extraRepeats = 3;

/** A score has fallen when it is this share of the scale under the case's worst: two grades of five, or any failed pass. */
const fallSize = 0.4;

/** Recall's part of the risks, where each other metric has 1. */
const recallWeight = 0.2;

/** The risk on fallen cases holds even if every case of the suite is this flaky, or anything steadier. */
const flakiest = 1 / 3;

/** How many answers in a row must fall before a case blocks. It grows with the suite, since each case is one more chance. */
export function answersToConfirm({ cases, repeats }: Setting["baseline"], share = 1): number {
  for (let answers = 2; ; answers++) {
    // A case that passes with chance p passes the baseline and fails here with chance pᴮ(1 − p)ᴬ, highest at B / (A + B).
    const p = Math.max(flakiest, repeats / (repeats + answers));
    if (cases * p ** repeats * (1 - p) ** answers <= risk.fallenCase * share) return answers;
  }
}

/** One metric's share of the risks. */
export function shareOf(one: Watched, all: readonly Watched[]): number {
  const weight = ({ isRecall }: Watched): number => (isRecall ? recallWeight : 1);
  return weight(one) / all.reduce((sum, other) => sum + weight(other), 0);
}

/** Whether a score is far enough under another to have fallen. */
export function isFall(from: number, to: number, { scale: [min, max], isRecall }: Watched): boolean {
  return isRecall ? to < from : to <= from - fallSize * (max - min) + 1e-9;
}

/** Decides a baseline gate on the evidence so far, or says what to ask next. What is unknown counts at its worst and at its best. */
export function decide(series: readonly Series[], setting: Setting): GateDecision {
  const best = decideWith(series, setting, 1);
  const hasErrors = series.some((one) => withParts(one).some(({ now }) => now.some(isUnknown)));
  if (!hasErrors || best.status !== "passed") return best;
  const worst = decideWith(series, setting, 0);
  const doubted = [...new Set(worst.fallen.map(({ id }) => id))];
  return { ...best, status: worst.status === "passed" ? "passed" : "inconclusive", asks: worst.asks, doubted };
}

/** `errorsAt` is the end of the scale at which errors are taken. */
function decideWith(
  series: readonly Series[],
  { repeats, baseline, casesOnly }: Setting,
  errorsAt: 0 | 1,
): GateDecision {
  const suspects = series.flatMap((one) => {
    const needed = answersToConfirm(baseline, shareOf(one, series));
    const falling = withParts(one).filter((trial) => hasFallen(trial, one, one.scale[errorsAt]));
    return falling.map((trial) => ({ metric: one.metric, needed, ...trial }));
  });
  const fallen = suspects.map(({ id, part, metric, now, needed }) => ({
    id,
    part,
    metric,
    answers: now.length,
    confirmed: now.length >= needed,
  }));
  const decision = { asks: new Map<string, number>(), fallen, doubted: [], drops: [] };
  if (fallen.some(({ confirmed }) => confirmed)) return { ...decision, status: "failed" };

  if (suspects.length > 0) {
    // One confirmed case settles the gate, so a wholly broken target is not paid for on every case.
    const most = Math.floor(Math.max(10, baseline.cases / 30));
    for (const { id, now, needed } of suspects.filter(({ now }) => !now.includes("error", repeats))) {
      if (decision.asks.size >= most && !decision.asks.has(id)) continue;
      // A case that has fallen on two metrics is confirmed by the one that needs fewer answers.
      const last = Math.min(needed, now.length < 4 ? now.length + 1 : now.length * 2);
      decision.asks.set(id, Math.min(last, decision.asks.get(id) ?? last));
    }
    return { ...decision, status: "inconclusive" };
  }
  if (casesOnly) return { ...decision, status: "passed" };

  // Only a fixed number of each case's first repeats is ever tested, so re-asks, which stop at a pass, bias nothing.
  const chance = ({ scale, trials }: Series, upTo: number): number =>
    chanceOfDrop(
      trials.map(({ before, now }) => ({ before, now: scoresOf(now.slice(0, upTo), scale[errorsAt]) })),
      scale,
    );
  const low = series.filter((one) => chance(one, repeats) <= looksLow * shareOf(one, series));
  const all = repeats + extraRepeats;
  for (const { trials } of low) for (const { id, now } of trials) if (now.length < all) decision.asks.set(id, all);
  if (decision.asks.size > 0) return { ...decision, status: "inconclusive" };

  const drops = low.map((one) => {
    const p = chance(one, all);
    return { metric: one.metric, p, significant: p <= risk.lowTotal * shareOf(one, series) };
  });
  return { ...decision, drops, status: drops.some(({ significant }) => significant) ? "failed" : "passed" };
}

const withParts = ({ trials, parts = [] }: Series): Trial[] => [...trials, ...parts];

const isUnknown = (mark: Trial["now"][number]): mark is "error" | "missing" => mark === "error" || mark === "missing";

export function hasFallen({ before, now }: Trial, watched: Watched, forError: number): boolean {
  const worst = Math.min(...before, watched.scale[1]);
  return (
    now.length > 0 &&
    now.every((mark) => mark !== "skipped" && isFall(worst, isUnknown(mark) ? forError : mark, watched))
  );
}

function scoresOf(marks: Trial["now"], forError: number): number[] {
  return marks.flatMap((mark) => (mark === "skipped" ? [] : isUnknown(mark) ? forError : mark));
}
