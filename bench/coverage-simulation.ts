import { readFileSync } from "node:fs";
import type { Metric } from "../src/core/scorer.ts";
import { correctedScore, type LabelledCase } from "../src/features/calibrate/corrected-score.ts";
import { type Interval, meanOf } from "../src/results/statistics.ts";
import { seeded } from "./gate-simulation.ts";

export const labelCounts = [15, 50, 150];
export const promised = 0.93;

/** Cases whose mean by people is known. */
export interface Population extends Pick<Metric, "scale" | "kind"> {
  readonly truth: number;
  /** All the cases of one trial, in random order. */
  draw(random: () => number): readonly LabelledCase[];
}

export interface Coverage {
  /** The share of trials whose interval holds the truth. */
  readonly covered: number;
  /** Its mean width over that of the labels' own interval. */
  readonly width: number;
}

/** The chance that a judge passes an answer that people pass, and one that they fail. */
export const judges = {
  "Right on 99%": [0.99, 0.01],
  "Right on 95%": [0.95, 0.05],
  "Right on 90%": [0.9, 0.1],
  "Right on 75%": [0.75, 0.25],
  "A coin": [0.5, 0.5],
  "Lenient: passes 30% of failures": [1, 0.3],
  "Harsh: fails 20% of passes": [0.8, 0],
} as const;

export const passRates = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95];

export function passOrFail(rate: number, [onPass, onFail]: readonly [number, number], cases = 1000): Population {
  const one = (random: () => number): LabelledCase => {
    const passes = random() < rate;
    return { people: Number(passes), judge: Number(random() < (passes ? onPass : onFail)) };
  };
  return {
    scale: [0, 1],
    kind: "rate",
    truth: rate,
    draw: (random) => Array.from({ length: cases }, () => one(random)),
  };
}

/** HANNA's stories, by the mean of three people and by a model. A few of its models' scores are off the scale: errors. */
export function hanna(file: string): Record<string, Population> {
  const rows: Record<string, number>[] = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const populations: Record<string, Population> = {};
  for (const [criterion, code] of Object.entries({ Relevance: "RE", Coherence: "CH" })) {
    for (const model of ["ChatGPT", "Beluga-13B"]) {
      const cases = rows
        .map((row) => ({ people: Number(row[criterion]), judge: Number(row[`${model} ${code} 1`]) }))
        .filter(({ judge }) => judge >= 1 && judge <= 5);
      populations[`HANNA, ${criterion.toLowerCase()} by ${model}`] = graded(cases);
    }
  }
  return populations;
}

/** Fixed cases on a scale of 1 to 5, of which each trial labels a random few. */
export function graded(cases: readonly LabelledCase[]): Population {
  return {
    scale: [1, 5],
    kind: "score",
    truth: meanOf(cases.map(({ people }) => people)),
    draw(random) {
      const pool = [...cases];
      return cases.flatMap(() => pool.splice(Math.floor(random() * pool.length), 1));
    },
  };
}

/** Grades that crowd at the top, as a good model's do, and a judge that misses one bad answer in three. */
export const mostlyFives = graded(
  (
    [
      [5, 5, 620],
      [5, 4, 60],
      [4, 4, 110],
      [4, 5, 60],
      [3, 3, 40],
      [3, 4, 20],
      [1, 1, 60],
      [1, 5, 30],
    ] as const
  ).flatMap(([people, judge, times]) => Array<LabelledCase>(times).fill({ people, judge })),
);

/** The coverage at each of `labelCounts`, by the product's own estimate. */
export function cover(population: Population, trials: number, seed = 1): Coverage[] {
  const random = seeded(seed);
  const widthOf = ({ low, high }: Interval): number => high - low;
  const sums = labelCounts.map((labels) => ({ labels, held: 0, corrected: 0, alone: 0 }));
  for (let trial = 0; trial < trials; trial++) {
    const cases = population.draw(random);
    const scores = cases.map(({ judge }) => judge);
    for (const sum of sums) {
      const result = correctedScore(cases.slice(0, sum.labels), scores.slice(sum.labels), population);
      if (result.low <= population.truth && population.truth <= result.high) sum.held++;
      sum.corrected += widthOf(result);
      sum.alone += widthOf(result.labelsOnly);
    }
  }
  return sums.map(({ held, corrected, alone }) => ({ covered: held / trials, width: corrected / alone }));
}
