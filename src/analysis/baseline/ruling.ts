import type { Status } from "../gates.ts";
import { chanceOfDrop } from "./permutation.ts";

/** A case's scores on one metric: the baseline's, and this run's by repeat, re-asks included. */
export interface Trial {
  readonly id: string;
  readonly before: readonly number[];
  readonly now: readonly (number | "error" | "skipped")[];
}

export interface Series {
  readonly metric: string;
  readonly scale: readonly [number, number];
  readonly trials: readonly Trial[];
}

export interface Setting {
  /** The run's planned repeats. */
  readonly repeats: number;
  /** The baseline's cases and repeats. */
  readonly baseline: { readonly cases: number; readonly repeats: number };
  /** Set for a shard, which cannot judge the total. */
  readonly casesOnly?: boolean;
}

export interface Ruling {
  /** Inconclusive as long as `asks` holds anything. */
  readonly status: Status;
  /** By case id, the repeat up to which it must now be asked. */
  readonly asks: ReadonlyMap<string, number>;
  /** The cases that have fallen on every answer of this run, with how many answers that is. */
  readonly fallen: readonly Fall[];
  /** Where the total looked low, the paired test that decided. */
  readonly drops: readonly { readonly metric: string; readonly p: number; readonly significant: boolean }[];
}

export interface Fall {
  readonly id: string;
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

/** The risk on fallen cases holds even if every case of the suite is this flaky, or anything steadier. */
const flakiest = 1 / 3;

/** How many answers in a row must fall before a case blocks. It grows with the suite, since each case is one more chance. */
export function answersToConfirm({ cases, repeats }: Setting["baseline"], metrics = 1): number {
  for (let answers = 2; ; answers++) {
    // A case that passes with chance p passes the baseline and fails here with chance pᴮ(1 − p)ᴬ, highest at B / (A + B).
    const p = Math.max(flakiest, repeats / (repeats + answers));
    if (cases * p ** repeats * (1 - p) ** answers <= risk.fallenCase / metrics) return answers;
  }
}

/** Decides a baseline gate on the evidence so far, or says what to ask next. Errors count at their worst and at their best. */
export function rule(series: readonly Series[], setting: Setting): Ruling {
  const best = ruleWith(series, setting, 1);
  const hasErrors = series.some(({ trials }) => trials.some(({ now }) => now.includes("error")));
  if (!hasErrors || best.status !== "passed") return best;
  const worst = ruleWith(series, setting, 0);
  return { ...best, status: worst.status === "passed" ? "passed" : "inconclusive", asks: worst.asks };
}

/** `errorsAt` is the end of the scale at which errors are taken. */
function ruleWith(series: readonly Series[], { repeats, baseline, casesOnly }: Setting, errorsAt: 0 | 1): Ruling {
  const needed = answersToConfirm(baseline, series.length);
  const suspects = series.flatMap(({ metric, scale, trials }) =>
    trials.filter((trial) => hasFallen(trial, scale, scale[errorsAt])).map((trial) => ({ metric, ...trial })),
  );
  const fallen = suspects.map(({ id, metric, now }) => ({
    id,
    metric,
    answers: now.length,
    confirmed: now.length >= needed,
  }));
  const ruling = { asks: new Map<string, number>(), fallen, drops: [] };
  if (fallen.some(({ confirmed }) => confirmed)) return { ...ruling, status: "failed" };

  if (suspects.length > 0) {
    // One confirmed case settles the gate, so a wholly broken target is not paid for on every case.
    const turn = suspects
      .filter(({ now }) => !now.includes("error", repeats))
      .slice(0, Math.max(10, baseline.cases / 30));
    for (const { id, now } of turn)
      ruling.asks.set(id, Math.min(needed, now.length < 4 ? now.length + 1 : now.length * 2));
    return { ...ruling, status: "inconclusive" };
  }
  if (casesOnly) return { ...ruling, status: "passed" };

  // Only a fixed number of each case's first repeats is ever tested, so re-asks, which stop at a pass, bias nothing.
  const chance = ({ scale, trials }: Series, upTo: number): number =>
    chanceOfDrop(
      trials.map(({ before, now }) => ({ before, now: scoresOf(now.slice(0, upTo), scale[errorsAt]) })),
      scale,
    );
  const low = series.filter((one) => chance(one, repeats) <= looksLow / series.length);
  const all = repeats + extraRepeats;
  for (const { trials } of low) for (const { id, now } of trials) if (now.length < all) ruling.asks.set(id, all);
  if (ruling.asks.size > 0) return { ...ruling, status: "inconclusive" };

  const drops = low.map((one) => {
    const p = chance(one, all);
    return { metric: one.metric, p, significant: p <= risk.lowTotal / series.length };
  });
  return { ...ruling, drops, status: drops.some(({ significant }) => significant) ? "failed" : "passed" };
}

function hasFallen({ before, now }: Trial, [min, max]: Series["scale"], forError: number): boolean {
  const bar = Math.min(...before) - fallSize * (max - min) + 1e-9;
  return now.length > 0 && now.every((score) => score !== "skipped" && (score === "error" ? forError : score) <= bar);
}

function scoresOf(marks: Trial["now"], forError: number): number[] {
  return marks.flatMap((mark) => (mark === "skipped" ? [] : mark === "error" ? forError : mark));
}
