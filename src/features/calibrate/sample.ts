import { showQuestion, showReferences } from "../../core/case.ts";
import { hashOf } from "../../core/hash.ts";
import { textOf } from "../../core/json.ts";
import type { Message } from "../../core/message.ts";
import type { RunReader } from "../../core/run.ts";
import { type Attempt, Attempts, type RunMetric, scoreOf } from "../../results/attempts.ts";
import { checkAllAsked } from "../../results/random-order.ts";
import { answerOf } from "../../results/rows.ts";
import { textOfSource } from "../../text/source.ts";
import { judgedMetrics } from "./grades.ts";
import { hashOfPart, judgedParts, shownPart } from "./judged-parts.ts";
import { type Requirements, requirementsOf, restsOnRequirements } from "./requirements.ts";

/** All that a person needs to grade an answer, and nothing of what any scorer made of it. */
export interface BlindAnswer extends Requirements {
  readonly id: string;
  readonly repeat: number;
  /** Set when one turn of a conversation is to be graded. */
  readonly turn?: number;
  /** Set when a conversation is to be graded as a whole, with what its simulated user was after. */
  readonly whole?: { readonly goal?: string };
  /** Every message and call up to the end of the answer, where there are more than a question and its answer. */
  readonly transcript?: readonly Message[];
  readonly input: string;
  readonly reference?: string;
  readonly criterion?: string;
  readonly expect_refusal?: boolean;
  /** The retrieved passages, where the target returned their text. */
  readonly retrieved?: string;
  readonly answer: string;
  readonly answer_hash: string;
}

export interface SampledAnswer {
  readonly id: string;
  readonly position: number;
  readonly repeat: number;
  readonly turn?: number;
}

interface SamplingOptions {
  /** Only answers with a score on this metric are drawn. */
  readonly metric?: string;
  /** By default the run's id, so that raters get the same sheet and a larger one begins with the smaller. */
  readonly seed?: string;
}

/**
 * Every case that has an answer, in random order, each with one of its repeats and, for a conversation, one of the parts
 * that were judged. Any first few are a random sample.
 */
export function sampleAnswers(run: RunReader, { metric, seed = run.info.id }: SamplingOptions = {}): SampledAnswer[] {
  checkAllAsked(run);
  const reader = new Attempts(run.info);
  const isReady = (attempt: Attempt): boolean =>
    attempt.answered?.answer !== undefined && (metric === undefined || scoreOf(attempt, metric) !== undefined);
  const metrics = metric === undefined ? judgedMetrics(run.info).map(({ name }) => name) : [metric];
  const sample: (readonly [sortKey: string, SampledAnswer])[] = [];
  for (const entry of run.entries()) {
    const ready = reader.of(entry).filter(isReady);
    const sortKey = hashOf([seed, entry.case.id]);
    const chosen = ready[Number.parseInt(sortKey.slice(-8), 16) % ready.length];
    if (chosen === undefined) continue;
    const parts = metrics.flatMap((name) => judgedParts(chosen, name));
    const { turn } = parts[Number.parseInt(sortKey.slice(-16, -8), 16) % parts.length] ?? {};
    sample.push([sortKey, { id: entry.case.id, position: entry.position, repeat: chosen.repeat, turn }]);
  }
  return sample.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, sampled]) => sampled);
}

/** Reads the texts of drawn answers, one at a time, with what it takes to grade them on a metric. */
export function* blindAnswers(
  run: RunReader,
  sample: Iterable<SampledAnswer>,
  metric?: RunMetric,
): Generator<BlindAnswer> {
  const reader = new Attempts(run.info);
  for (const { position, repeat, turn } of sample) {
    const entry = run.entry(position);
    const attempt = entry && reader.at(entry, repeat);
    const [stored, hash] = [attempt && answerOf(run, attempt), attempt?.answered?.answer?.hash];
    if (!entry || !stored || !hash) continue;
    const { case: testCase, answer, messages } = shownPart(entry.case, stored, turn);
    const { id, input, choices, criterion, expect_refusal } = testCase;
    const reference = showReferences(testCase);
    const transcript = messages.length > 2 || answer.turns ? messages : undefined;
    const sources = [answer.sources ?? [], ...Object.values(answer.lists ?? {})].flat();
    const retrieved = [...new Set(sources.flatMap((source) => textOfSource(source) || []))].join("\n\n") || undefined;
    const asked = { id, repeat, input: showQuestion(textOf(input), choices), reference, criterion, expect_refusal };
    const whole = stored.turns && turn === undefined ? { goal: entry.case.goal } : undefined;
    const required = restsOnRequirements(metric) ? requirementsOf(testCase, answer) : undefined;
    yield {
      ...asked,
      ...required,
      turn,
      whole,
      transcript,
      retrieved,
      answer: answer.text,
      answer_hash: hashOfPart(hash, turn),
    };
  }
}
