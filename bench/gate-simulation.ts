import { decide, type Series } from "../src/gates/baseline/decision.ts";

/** Gives one answer's score for a case, from a random number between 0 and 1. */
type Behaviour = (chance: number) => number;

export interface Scenario {
  readonly name: string;
  readonly before: readonly Behaviour[];
  readonly now: readonly Behaviour[];
  readonly scale: readonly [number, number];
  /** Retrieval's recall, where it is watched beside the score. */
  readonly recall?: { readonly before: readonly Behaviour[]; readonly now: readonly Behaviour[] };
  /** The share of trials that must block, where the gate promises one. */
  readonly atMost?: number;
  readonly atLeast?: number;
}

export interface Simulated {
  readonly blocked: number;
  /** Answers beyond the run's own, on average. */
  readonly extraAnswers: number;
}

const times = <T>(count: number, value: T): T[] => Array<T>(count).fill(value);

function passing(name: string, before: number[], now = before): Scenario {
  const behave = (rates: number[]): Behaviour[] => rates.map((rate) => (chance) => Number(chance < rate));
  return { name, before: behave(before), now: behave(now), scale: [0, 1] };
}

/** A judge that gives a case's usual grade two times in three, and otherwise one more or one less. */
function graded(name: string, before: number[], now = before): Scenario {
  const behave = (grades: number[]): Behaviour[] =>
    grades.map((grade) => (chance) => Math.min(5, Math.max(1, grade + (chance < 1 / 6 ? -1 : chance < 5 / 6 ? 0 : 1))));
  return { name, before: behave(before), now: behave(now), scale: [1, 5] };
}

/** Adds recall. Each case has `sources` documents, and finds each with its own chance. */
function retrieving(scenario: Scenario, before: number[], now = before, sources = 1): Scenario {
  const behave = (rates: number[]): Behaviour[] =>
    rates.map((rate) => (chance) => {
      const random = seeded(chance * 2 ** 31);
      return times(sources, 0).filter(() => random() < rate).length / sources;
    });
  return { ...scenario, recall: { before: behave(before), now: behave(now) } };
}

const steady = times(30, 1);
const usual = [...times(24, 1), ...times(6, 0.8)];
const large = [...times(2136, 1), ...times(534, 0.5)];
const grades = [...times(14, 5), ...times(10, 4), ...times(6, 3)];
const scaled = (rates: number[], factor: number): number[] => rates.map((rate) => rate * factor);

export const scenarios: readonly Scenario[] = [
  { ...passing("Unchanged: 6 cases pass 80% of the time", usual), atMost: 0.02 },
  { ...passing("Unchanged: 6 cases pass 50%", [...times(24, 1), ...times(6, 0.5)]), atMost: 0.02 },
  { ...passing("Unchanged: all pass 90%", times(30, 0.9)), atMost: 0.02 },
  { ...passing("Unchanged: all pass 50%", times(30, 0.5)), atMost: 0.02 },
  { ...passing("Unchanged: 2,670 cases, a fifth pass 50%", large), atMost: 0.02 },
  { ...graded("Unchanged: grades of 1 to 5, off by one a third of the time", grades), atMost: 0.02 },
  { ...passing("One always-passing case now always fails", usual, usual.with(0, 0)), atLeast: 0.99 },
  { ...passing("The same among 2,670 cases", large, large.with(0, 0)), atLeast: 0.99 },
  { ...passing("Every case's chance of passing falls by a fifth", usual, scaled(usual, 0.8)), atLeast: 0.93 },
  passing("It falls by a tenth", usual, scaled(usual, 0.9)),
  passing("It falls by a twentieth", usual, scaled(usual, 0.95)),
  passing("It falls by a twentieth, among 2,670 cases", large, scaled(large, 0.95)),
  passing("One always-passing case now passes 50%", usual, usual.with(0, 0.5)),
  passing("One case that passed 80% now always fails", usual, usual.with(29, 0)),
  graded("One case's grade falls from 5 to 1", grades, grades.with(0, 1)),
  graded("One case's grade falls from 5 to 4", grades, grades.with(0, 4)),
  graded(
    "Half the cases lose a grade",
    grades,
    grades.map((grade, index) => grade - (index % 2)),
  ),
  {
    ...retrieving(passing("With recall, unchanged: all pass 50%, recall is steady", times(30, 0.5)), steady),
    atMost: 0.02,
  },
  {
    ...retrieving(
      passing("With recall, unchanged: all pass 50% and find their source 50%", times(30, 0.5)),
      times(30, 0.5),
    ),
    atMost: 0.02,
  },
  {
    ...retrieving(
      passing("With recall, unchanged: all pass 90% and find each of 3 sources 70%", times(30, 0.9)),
      times(30, 0.7),
      undefined,
      3,
    ),
    atMost: 0.02,
  },
  {
    ...retrieving(passing("With recall, one case loses its source and still passes", usual), steady, steady.with(0, 0)),
    atLeast: 0.99,
  },
  {
    ...retrieving(passing("With recall, every chance of passing falls by a fifth", usual, scaled(usual, 0.8)), steady),
    atLeast: 0.93,
  },
  retrieving(
    passing("With recall, every chance of finding the source falls by a fifth", usual),
    steady,
    scaled(steady, 0.8),
  ),
];

/** Each trial measures a new baseline of three runs, makes one run, and gives the gate whatever it asks for. */
export function simulate({ before, now, scale, recall }: Scenario, trials: number, seed = 1): Simulated {
  const random = seeded(seed);
  let [blocked, answers] = [0, 0];
  for (let trial = 0; trial < trials; trial++) {
    const cases = measure(before, now, random);
    const retrievals = recall ? measure(recall.before, recall.now, random) : [];
    const series: Series[] = [{ metric: "score", scale, trials: cases }];
    if (recall) series.push({ metric: "recall", scale: [0, 1], isRecall: true, trials: retrievals });
    for (;;) {
      const { status, asks } = decide(series, { repeats: 1, baseline: { cases: cases.length, repeats: 3 } });
      if (status === "failed") blocked++;
      if (asks.size === 0) break;
      for (const [id, last] of asks) {
        const [asked, retrieval] = [cases[Number(id)], retrievals[Number(id)]];
        for (; asked && asked.now.length < last; answers++) {
          asked.now.push(asked.ask());
          retrieval?.now.push(retrieval.ask());
        }
      }
    }
  }
  return { blocked: blocked / trials, extraAnswers: answers / trials };
}

function measure(
  before: readonly Behaviour[],
  now: readonly Behaviour[],
  random: () => number,
): { id: string; before: number[]; now: number[]; ask(): number }[] {
  return before.map((behave, index) => {
    const ask = (): number => (now[index] as Behaviour)(random());
    return { id: String(index), before: [behave(random()), behave(random()), behave(random())], now: [ask()], ask };
  });
}

/** A Weyl sequence put through MurmurHash3's finaliser. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const once = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return ((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32;
  };
}
