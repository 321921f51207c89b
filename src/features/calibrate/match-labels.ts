import { isConversation } from "../../core/case.ts";
import { describePlace, InvalidInput, type Problem } from "../../core/errors.ts";
import { nameKey, suggest } from "../../core/names.ts";
import type { RunReader } from "../../core/run.ts";
import { clip, count, some } from "../../core/wording.ts";
import { type Attempt, Attempts } from "../../results/attempts.ts";
import { answerOf } from "../../results/rows.ts";
import { meanOf } from "../../results/statistics.ts";
import type { GradingScale } from "./grades.ts";
import { hashOfPart, type JudgedPart, judgedParts, shownPart } from "./judged-parts.ts";
import type { Label } from "./labels.ts";

/** An answer that both the judge and people have graded. */
export interface RatedAnswer {
  readonly id: string;
  readonly position: number;
  readonly repeat: number;
  readonly turn?: number;
  readonly judge: number;
  /** One for each rater, in the order of their names. */
  readonly ratings: readonly number[];
  /** Those that name their rater. One that does not may be the same person's again. */
  readonly named: readonly number[];
  /** The mean of the ratings. */
  readonly people: number;
  /** The answer's length, in characters. */
  readonly length: number;
}

export interface MatchedLabels {
  /** For each labelled case, its labelled answers. */
  readonly cases: readonly (readonly RatedAnswer[])[];
  /** The judge's score on each of the other cases: the mean of its verdicts, any of which could have been drawn. */
  readonly unlabelled: readonly number[];
  /** Those who are named. */
  readonly raters: readonly string[];
  /** The ids of cases with a label for an answer that this run does not have. */
  readonly stale: readonly string[];
  /** The ids of labelled cases that the judge did not score. */
  readonly unscored: readonly string[];
  /** How many labels named neither a repeat nor an answer where the repeats' answers differ. They go to the first. */
  readonly assumedFirst: number;
}

type Rating = Label & { readonly value: number };

const mostProblems = 50;

/** Gives each label to the answer that it was written for. Throws with every label that is wrong. */
export function matchLabels(
  run: RunReader,
  metric: string,
  grading: GradingScale,
  labels: readonly Label[],
): MatchedLabels {
  const problems: Problem[] = [];
  const reject = ({ file, line, id }: Label, message: string, fix: string): void =>
    void problems.push({ severity: "error", file, line, id, message, fix });
  const unmatched = new Map<string, Rating[]>();
  for (const label of labels) {
    const value = grading.read(label.score);
    if (value !== undefined) unmatched.set(label.id, [...(unmatched.get(label.id) ?? []), { ...label, value }]);
    else reject(label, `"${clip(String(label.score), 60)}" is not a score of ${metric}`, `write ${grading.choices}`);
  }

  const reader = new Attempts(run.info);
  const { repeats } = run.info.plan;
  const judgeOn = (attempt: Attempt): number[] => {
    const scores = judgedParts(attempt, metric).map(({ score }) => grading.judged(score));
    return scores.length > 0 ? [meanOf(scores)] : [];
  };
  const [cases, unlabelled, ids]: [RatedAnswer[][], number[], string[]] = [[], [], []];
  const [raters, stale, unscored] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let assumedFirst = 0;

  function partFor(rating: Rating, attempt: Attempt): JudgedPart | undefined {
    const parts = judgedParts(attempt, metric);
    const turn = turnNamed(rating, attempt);
    const found = parts.find((part) => part.turn === turn) ?? (!turn && parts.length === 1 ? parts[0] : undefined);
    if (!found && (turn || parts.length === 0)) unscored.add(rating.id);
    else if (!found) {
      const fix = `give one of ${some(parts.map((part) => String(part.turn)))} in a column "turn", or grade whole conversations with --metric pass`;
      reject(rating, `is a conversation that ${metric} scores turn by turn`, fix);
    }
    return found;
  }

  function rateParts(attempt: Attempt, given: readonly Rating[]): RatedAnswer[] {
    const hashes = given.map((rating) => partFor(rating, attempt)?.hash);
    return judgedParts(attempt, metric).flatMap((part) =>
      rate(
        attempt,
        part,
        given.filter((_, index) => hashes[index] === part.hash),
      ),
    );
  }

  function rate(attempt: Attempt, { turn, score }: JudgedPart, given: readonly Rating[]): RatedAnswer[] {
    if (given.length === 0) return [];
    const [{ entry, repeat }, judge] = [attempt, grading.judged(score)];
    const byRater = new Map<string, Rating>();
    for (const rating of given) {
      const earlier = byRater.get(nameKey(rating.rater ?? ""));
      if (earlier && earlier.value !== rating.value) {
        const message = `is given ${rating.score} here, and ${earlier.score} at ${describePlace(earlier) || "another row"}`;
        reject(rating, message, 'keep one, or tell the raters apart in a column "rater"');
      }
      byRater.set(nameKey(rating.rater ?? ""), rating);
    }
    const names = [...byRater.keys()].sort();
    const valuesOf = (keys: readonly string[]): number[] => keys.flatMap((name) => byRater.get(name)?.value ?? []);
    const [ratings, named] = [valuesOf(names), valuesOf(names.filter(Boolean))];
    for (const name of names) if (name) raters.add(name);
    const answer = answerOf(run, attempt);
    const length = answer ? shownPart(entry.case, answer, turn).answer.text.length : 0;
    const people = meanOf(ratings);
    return [{ id: entry.case.id, position: entry.position, repeat, turn, judge, ratings, named, people, length }];
  }

  for (const entry of run.entries()) {
    const { id } = entry.case;
    const attempts = reader.of(entry);
    const placed = (unmatched.get(id) ?? []).map((rating) => ({ rating, attempt: attemptFor(rating, attempts) }));
    unmatched.delete(id);
    ids.push(id);
    for (const { rating, attempt } of placed) {
      if (rating.answer_hash !== undefined) attempt ?? stale.add(id);
      else if (!attempt) reject(rating, `has no repeat ${rating.repeat}`, `the run has ${count(repeats, "repeat")}`);
      else if (rating.repeat === undefined && new Set(attempts.map(hashOfAnswer)).size > 1) assumedFirst++;
    }
    const rated = attempts.flatMap((own) =>
      rateParts(
        own,
        placed.flatMap(({ rating, attempt }) => (attempt === own ? [rating] : [])),
      ),
    );
    const scores = attempts.flatMap(judgeOn);
    if (rated.length > 0) cases.push(rated);
    else if (scores.length > 0) unlabelled.push(meanOf(scores));
  }

  for (const [index, rating] of [...unmatched.values()].flat().entries()) {
    reject(rating, `is not a case of run ${run.info.id}`, index < mostProblems ? suggest(rating.id, ids) : "");
  }
  if (problems.length > 0) throw new InvalidInput(abridged(problems));
  return { cases, unlabelled, raters: [...raters], stale: [...stale], unscored: [...unscored], assumedFirst };
}

const hashOfAnswer = ({ answered }: Attempt): string | undefined => answered?.answer?.hash;

/** The hash of the whole answer, and then that of each turn. */
function hashesOf({ answered }: Attempt): string[] {
  const { answer, turnSeconds = [] } = answered ?? {};
  return answer ? [answer.hash, ...turnSeconds.map((_, index) => hashOfPart(answer.hash, index + 1))] : [];
}

/** The turn that a label is for, by its hash or else its number. */
function turnNamed({ answer_hash = "", turn }: Label, attempt: Attempt): number | undefined {
  if (!isConversation(attempt.entry.case)) return undefined;
  const byHash = hashesOf(attempt).indexOf(answer_hash.toLowerCase());
  return byHash > 0 ? byHash : turn;
}

/** The answer's hash takes priority over the repeat's number: in another run, the same answer may have come at another repeat. */
function attemptFor({ repeat = 1, answer_hash }: Label, attempts: readonly Attempt[]): Attempt | undefined {
  const fitting = attempts.filter((one) => !answer_hash || hashesOf(one).includes(answer_hash.toLowerCase()));
  return fitting.find((one) => one.repeat === repeat) ?? (answer_hash ? fitting[0] : undefined);
}

function abridged(problems: readonly Problem[]): Problem[] {
  const inOrder = problems.toSorted(
    (a, b) => String(a.file).localeCompare(String(b.file)) || Number(a.line) - Number(b.line),
  );
  const rest = problems.length - mostProblems;
  const more: Problem[] = rest > 0 ? [{ severity: "error", message: `and ${count(rest, "more wrong label")}` }] : [];
  return [...inOrder.slice(0, mostProblems), ...more];
}
