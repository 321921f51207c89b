import type { Answer } from "../../core/answer.ts";
import { bearsOnAnswers, type ThresholdGate } from "../../core/gate.ts";
import { hashOf } from "../../core/hash.ts";
import { textOf } from "../../core/json.ts";
import { type Entry, isSettled, type RunReader, type StoredStep } from "../../core/run.ts";
import { isPaid } from "../../core/scorer.ts";
import type { Span, Usage } from "../../core/step.ts";
import { count } from "../../core/wording.ts";
import { deciderOf } from "../../gates/gates.ts";
import { holeRemedy, isUnmarked } from "../../gates/marked-cases.ts";
import { type Attempt, Attempts, type RunMetric, scoreOf } from "../../results/attempts.ts";
import type { GateResult, Status } from "../../results/gate-result.ts";
import { answerOf } from "../../results/rows.ts";
import type { Summary } from "../../results/summary.ts";
import { turnsOf, wholeOf } from "../../results/turns.ts";
import type { Degradation } from "./degrade/index.ts";

/** The result of one kind of degradation. */
export interface DegradationResult {
  readonly kind: Degradation;
  /**
   * `caught` when a gate failed, or when the degradation alone left one undecided: a run then exits 3, which blocks
   * too. `unfit` when the kind fits no case. One that fits only cases marked `known_failure` gets through.
   */
  readonly result: "caught" | "through" | "inconclusive" | "unfit";
  /** How many cases were degraded, and how many of them scored worse for it. */
  readonly cases: number;
  readonly noticed: number;
  /** The ids of the degraded cases that scored no worse. */
  readonly unnoticed: readonly string[];
  /** The ids of those that scored no worse, and lost a score that the real answer had. */
  readonly unscored: readonly string[];
  /** Which score the first of them lost, and why. */
  readonly lost?: string;
  /** The ids of those for which an error hides whether they scored worse. */
  readonly errors: readonly string[];
  /** The first error's message. */
  readonly error?: string;
  /** The gates that failed or, failing that, those that could not be decided. */
  readonly gates: readonly GateResult[];
  /** The first case that did not notice, and which turn of a conversation: what it said or, failing that, its calls. */
  readonly example?: { readonly id: string; readonly turn?: number; readonly before: string; readonly after: string };
  /** What would make the other cases notice, and a gate that the real answers meet and these do not. */
  readonly add: { readonly check?: string; readonly gate?: ThresholdGate };
}

/** What `prove` found. */
export interface Proof {
  readonly format: 1;
  readonly suite: string;
  /** The run whose answers were degraded. */
  readonly run: string;
  /** `failed` when a kind got through. */
  readonly status: Status;
  readonly reason: string;
  readonly kinds: readonly DegradationResult[];
  /** The ids of the cases marked `known_failure`, where there are any. They are not degraded. */
  readonly knownFailures?: readonly string[];
  /** What judging the degraded answers took, and the `most` calls that were announced for it. */
  readonly judged: { readonly calls: number; readonly most: number; readonly usage?: Usage };
}

const checkFor: Readonly<Record<Degradation, string>> = {
  changed_number: 'the figure with its unit in `must_include`, as in "25 days"',
  dropped_fact: "the fact that answers the question in `must_include`, or a judge with a `reference`",
  dropped_citation: "`sources`, with `citation` among the case's `checks`",
  wrong_document: "`sources`, with the `retrieval` scorer in the suite",
  invented_answer: "`expect_refusal: true`, or `refusal` among the case's `checks`",
  forbidden_phrase: "`forbidden` among the case's `checks`, with the `checks` scorer in the suite",
  refuse_everything: "`expect_refusal: false`, or a `must_include` phrase",
  other_answer: "a `must_include` phrase that only this case's answer holds, or a judge with a `reference`",
  empty_answer: "a `must_include` phrase, or any other check",
  dead_retriever: "`sources`, with the `retrieval` scorer in the suite",
  refusal_then_answer: "`expect_refusal: true`, with the `checks` scorer in the suite",
  dropped_call: "the call in `expect_tools`, with the `tools` scorer in the suite",
  changed_argument: "the call's `arguments` in `expect_tools`, with the `tools` scorer in the suite",
  forbidden_call: "`forbid_tools`, or `expect_tools` with `extra: forbid` on the `tools` scorer",
  forgotten_turn: "on the later turn, the earlier detail in `must_include`, or among the `arguments` in `expect_tools`",
};

/** Ranking metrics fall whenever recall does, so a gate is suggested on recall alone. */
const rankings = ["precision", "mrr", "ndcg", "map"];

export interface Evidence {
  readonly run: RunReader;
  readonly summary: Summary;
}

export function untried(kind: Degradation, result: "unfit" | "through"): DegradationResult {
  return { kind, result, cases: 0, noticed: 0, unnoticed: [], unscored: [], errors: [], gates: [], add: {} };
}

/** Compares a run of degraded answers with the run of the real ones, case by case. */
export function trialOf(kind: Degradation, real: Evidence, degraded: Evidence): DegradationResult {
  const reader = new Attempts(real.run.info);
  const noticing = new Set<string>();
  const [unnoticed, unscored, errors]: [string[], string[], string[]] = [[], [], []];
  let [cases, anyUnrelatedError] = [0, false];
  let lost: string | undefined;
  let example: DegradationResult["example"];
  for (const entry of real.run.entries()) {
    if (!isUnmarked(entry)) continue;
    const degradedEntry = degraded.run.entry(entry.position) ?? entry;
    const pairs = reader
      .of(entry)
      .map((before) => [before, reader.at(degradedEntry, before.repeat)] as const)
      .filter(([before, after]) => before.answered?.answer?.hash !== after.answered?.answer?.hash);
    const unrelatedError = hasUnrelatedError(degraded.run, degradedEntry, entry, reader);
    anyUnrelatedError ||= unrelatedError;
    if (pairs[0] === undefined) continue;
    cases++;
    const [loss] = pairs.flatMap(([before, after]) => losses(before, after, reader.metrics));
    const worse = pairs.flatMap(([before, after]) => worsened(before, after, reader.metrics));
    for (const name of worse) if (!rankings.includes(name)) noticing.add(name);
    const changes = pairs.map(([before, after]) => unnoticedIn(real.run, before, degraded.run, after, reader.metrics));
    if (changes.some((unseen) => unseen.length === 0)) continue;
    const { id } = entry.case;
    const isUnknown = unrelatedError && pairs.some(([, after]) => after.errored);
    (isUnknown ? errors : loss ? unscored : unnoticed).push(id);
    if (id === unscored[0]) lost = loss;
    if (id !== unnoticed[0]) continue;
    example = exampleOf(id, changes[0]?.[0]);
  }

  const noticed = cases - unnoticed.length - unscored.length - errors.length;
  const having = (status: Status): GateResult[] => degraded.summary.gates.filter((gate) => gate.status === status);
  const blocking = having("failed");
  const gates = blocking.length > 0 ? blocking : having("inconclusive");
  const blocks = blocking.length > 0 || !anyUnrelatedError;
  const result = gates.length === 0 ? "through" : blocks ? "caught" : "inconclusive";
  const add = {
    check: unnoticed.length + unscored.length > 0 ? checkFor[kind] : undefined,
    gate: result === "through" ? gateBetween(real, degraded, noticing) : undefined,
  };
  const error = errors.length > 0 ? degraded.summary.errors[0]?.message : undefined;
  return { kind, result, cases, noticed, unnoticed, unscored, lost, errors, error, gates, example, add };
}

/** An answer as it was, and as it was degraded. */
interface ChangedAnswer {
  readonly turn?: number;
  readonly before?: Answer;
  readonly after?: Answer;
}

/** The degraded answers of an attempt that score no worse. One turn's check does not speak for another's. */
function unnoticedIn(
  real: RunReader,
  was: Attempt,
  degraded: RunReader,
  is: Attempt,
  metrics: readonly RunMetric[],
): ChangedAnswer[] {
  const isWorse = (before?: Attempt, after?: Attempt): boolean =>
    before !== undefined && after !== undefined && worsened(before, after, metrics).length > 0;
  if (isWorse(wholeOf(was, metrics), wholeOf(is, metrics))) return [];
  const [before, after] = [answerOf(real, was), answerOf(degraded, is)];
  if (!before?.turns || !after?.turns) return [{ before, after }];
  const [earlier, later] = [turnsOf(was, metrics), turnsOf(is, metrics)];
  return before.turns.flatMap(({ answer }, index) => {
    const changed = { turn: index + 1, before: answer, after: after.turns?.[index]?.answer };
    return hashOf(answer) === hashOf(changed.after) || isWorse(earlier[index], later[index]) ? [] : changed;
  });
}

function exampleOf(id: string, { turn, before, after }: ChangedAnswer = {}): DegradationResult["example"] {
  if (!before || !after) return undefined;
  const calls = ({ tool_calls = [] }: Answer): string =>
    tool_calls.map(({ name, arguments: given }) => `${name}(${textOf(given)})`).join(", ") || "no call";
  if (before.text !== after.text) return { id, turn, before: before.text, after: after.text };
  return calls(before) === calls(after) ? undefined : { id, turn, before: calls(before), after: calls(after) };
}

/** A conversation's calls lie within the span of their turn. */
export function modelCallsIn(spans: readonly Span[]): Span[] {
  return spans.flatMap((span) => (span.kind === "model" ? span : modelCallsIn(span.children ?? [])));
}

/**
 * Whether a case of a degraded run lacks a score for another reason than the degradation: a call to a judge failed, or
 * the real answer lacked it too. The gates might then pass on a retry.
 */
function hasUnrelatedError(run: RunReader, degraded: Entry, real: Entry, reader: Attempts): boolean {
  const { target, scorers } = run.info.plan;
  const judges = scorers.filter(isPaid).map(({ hash }) => hash);
  const isFailedCall = (step: StoredStep): boolean => {
    const marks = Object.values(step.scores ?? {});
    if (step.error !== undefined || marks.some((mark) => mark.status === "ok" && mark.value.doubt)) return true;
    return !isSettled(step) && modelCallsIn(run.detail(step).spans).length > 0;
  };
  return (
    reader.of(real).some(({ errored }) => errored) ||
    degraded.steps.some((step) =>
      step.part === target.hash ? step.error !== undefined : judges.includes(step.part) && isFailedCall(step),
    )
  );
}

/** The scores that the real answer has and the degraded one lacks, each with the reason. */
function losses(before: Attempt, after: Attempt, metrics: readonly RunMetric[]): string[] {
  return metrics.flatMap(({ name, scorer, neutral }) => {
    const mark = after.marks[name];
    if (scorer === undefined || neutral || scoreOf(before, name) === undefined) return [];
    if (mark?.status === "error") return `${name}: ${mark.message}`;
    return mark?.status === "skipped" || mark?.status === "missing" ? `${name}: ${mark.reason}` : [];
  });
}

/** The metrics by which an answer is worse. A scorer with a pass rule counts only when the answer fails it. */
function worsened(before: Attempt, after: Attempt, metrics: readonly RunMetric[]): string[] {
  const isWorse = ({ name, scorer, decides, neutral, partOf }: RunMetric): boolean => {
    const [was, mark] = [scoreOf(before, name), after.marks[name]];
    if (was === undefined || mark?.status !== "ok" || neutral || partOf) return false;
    if (scorer?.metrics.some((metric) => metric.decides)) return decides === true && mark.value.pass === false;
    return mark.value.value < was;
  };
  return metrics.filter(isWorse).map(({ name }) => name);
}

/** A gate on the metric that fell the most, at a round figure near the real answers' mean. */
function gateBetween(real: Evidence, degraded: Evidence, metrics: ReadonlySet<string>): ThresholdGate | undefined {
  const falls = [...metrics].flatMap((metric) => {
    const [high, low] = [gatedMean(real.run, metric), gatedMean(degraded.run, metric)];
    const scale = real.summary.metrics[metric]?.scale;
    if (!scale || high === null || low === null || low >= high) return [];
    return [{ metric, high, low, share: (high - low) / (scale[1] - scale[0]) }];
  });
  const fall = falls.sort((a, b) => b.share - a.share)[0];
  if (fall === undefined) return undefined;
  const { metric, high, low } = fall;
  // A forbidden phrase is never tolerated; any other score needs room to vary.
  const wanted = metric === "forbidden" ? high : high - (high - low) / 10;
  const rounded = [1, 2, 3, 4, 5, 6].map((digits) => Math.floor(wanted * 10 ** digits + 1e-9) / 10 ** digits);
  return { metric, min: rounded.find((min) => min > (high + low) / 2) ?? wanted };
}

/** A metric's mean as a gate would take it: a summary's counts the marked cases too. */
function gatedMean(run: RunReader, metric: string): number | null {
  const [reader, decider] = [new Attempts(run.info), deciderOf({ metric }, run.info)];
  for (const entry of run.entries()) decider.add(reader.of(entry));
  return decider.decide().value;
}

/** Whether the gates blocked every kind that fits. `hole` is what only cases marked `known_failure` would guard. */
export function verdictOn(
  trials: readonly DegradationResult[],
  { gates }: Summary,
  hole: string | undefined,
): { status: Status; reason: string } {
  const having = (wanted: DegradationResult["result"]): number =>
    trials.filter(({ result }) => result === wanted).length;
  const fitting = trials.length - having("unfit");
  const tried = `${count(fitting, "kind")} of degradation`;
  if (fitting === 0) return { status: "inconclusive", reason: "no answer passes, so there is none to degrade" };
  if (!gates.some(bearsOnAnswers)) {
    return { status: "failed", reason: `the suite has no gate on its scores, so nothing blocks any of ${tried}` };
  }
  if (having("through") > 0)
    return { status: "failed", reason: `${having("through")} of ${tried} got through the gates` };
  if (having("inconclusive") > 0) {
    return {
      status: "inconclusive",
      reason: `the gates could not be decided for ${having("inconclusive")} of ${tried}`,
    };
  }
  const blocked = `the gates blocked ${fitting} of ${tried}`;
  if (hole) return { status: "inconclusive", reason: `${blocked}, but ${hole}: ${holeRemedy}` };
  return { status: "passed", reason: blocked };
}
