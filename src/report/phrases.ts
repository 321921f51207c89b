import { isLatency, triesOf } from "../core/gate.ts";
import type { EarlyStop } from "../core/run.ts";
import type { Usage } from "../core/step.ts";
import { variantName } from "../core/variant.ts";
import { describeWhere } from "../core/where.ts";
import { count, dollars, grouped, some } from "../core/wording.ts";
import { type Diagnosis, diagnoses } from "../results/diagnosis.ts";
import type { Figure } from "../results/figure.ts";
import type { GateResult } from "../results/gate-result.ts";
import type { PassK } from "../results/pass-k.ts";
import { roughBelow } from "../results/statistics.ts";
import { applied, type Figures, isGated, type Summary } from "../results/summary.ts";
import { markedInterval, shownMetrics } from "./metric-tables.ts";
import { interval, none, number } from "./numerals.ts";

export { interval, none, number };

export function duration(seconds: number | null): string {
  if (seconds === null) return none;
  if (seconds < 1) return `${seconds < 0.01 ? (seconds * 1000).toFixed(1) : Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 2 : 0)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function describeUsage({ inputTokens, outputTokens, cost }: Usage): string {
  return `${grouped(inputTokens)} tokens in, ${grouped(outputTokens)} out, ${dollars(cost)}`;
}

type Size = Pick<Summary, "cases" | "asked" | "earlyStop" | "repeats" | "turns"> & { readonly metrics?: Figures };

/** How many cases and repeats some figures are of, whatever became of them. */
const attemptsIn = ({ pass }: Figures = {}): number =>
  pass ? pass.scored + pass.errors + pass.skipped + pass.pending : 0;

/** For each turn, how many conversations and repeats have it, whatever became of them. All have a first. */
function reachOf({ turns = [] }: Size): number[] {
  return turns.map(({ metrics }) => attemptsIn(metrics));
}

const conversationsIn = (size: Size): number => (reachOf(size)[0] ?? 0) / size.repeats;

function describeTurns(size: Size): string | false {
  const reach = reachOf(size);
  const [conversations, turns] = [reach[0], reach.reduce((sum, one) => sum + one, 0)];
  return (
    !!conversations && `${grouped(turns)} in ${count(conversations, "conversation")}, the longest with ${reach.length}`
  );
}

/** What one repeat of a case is called in a run's counts. */
export const unitOf = (size: Size): string =>
  reachOf(size)[0] === attemptsIn(size.metrics) ? "conversation" : "answer";

export function describeSize(size: Size & Pick<Summary, "selection">): string {
  const { cases, repeats, turns } = size;
  const { only, limit, shard } = size.selection;
  const conversations = count(conversationsIn(size), "conversation");
  const all = count(cases, "case");
  const whole = !turns ? all : unitOf(size) === "conversation" ? conversations : `${all} (${conversations})`;
  const what = size.earlyStop ? describeAsked(size) : whole;
  const narrowed = [
    only && `only ${describeWhere(only)}`,
    limit && `limit ${limit}`,
    shard && `shard ${shard.index}/${shard.count}`,
  ];
  const scope = narrowed.filter(Boolean).join(", ");
  return `${what}${repeats > 1 ? ` × ${repeats} repeats` : ""}${scope && ` (${scope})`}`;
}

export function describeAsked({ cases, asked = cases }: Pick<Summary, "asked" | "cases">): string {
  return `${grouped(asked)} of ${count(cases, "case")}`;
}

export function describeEarlyStop(stop: EarlyStop): string {
  if (stop.reason === "beaten") {
    const rival = stop.by.variant ? variantName(stop.by.variant) : `run ${stop.by.run}`;
    return `once ${rival} had beaten it on ${stop.metric}, over ${count(stop.after, "case")}`;
  }
  return stop.reason === "best" ? "once it was known to be the best variant" : "once the outcome was known";
}

function describeSample({ asked, repeats, metrics }: Summary): string {
  const first = attemptsIn(metrics) / repeats;
  const biased =
    first === asked
      ? ""
      : ` The overall figures rest on the first ${grouped(first)}: the others were asked for a gate.`;
  return `In a random order, with at most a 1% chance of a wrong decision. The intervals hold after stopping.${biased} \`--resume\` asks the rest.`;
}

export function describeGate(gate: GateResult): string {
  if ("baseline" in gate) return `no regression from ${gate.baseline}`;
  if ("minAgreement" in gate) return `${gate.metric} agrees with people ≥ ${gate.minAgreement}`;
  const unit = isLatency(gate.metric) ? " s" : "";
  const limits = [gate.min !== undefined && `≥ ${gate.min}${unit}`, gate.max !== undefined && `≤ ${gate.max}${unit}`];
  const tries = triesOf(gate.metric);
  const subject = tries ? `${gate.metric} (${describeTries(tries.kind, tries.k)})` : gate.metric;
  return `${subject} ${limits.filter(Boolean).join(" and ")}${gate.where ? ` where ${describeWhere(gate.where)}` : ""}`;
}

function describeTries(kind: "all" | "any", k: number): string {
  if (k === 1) return "one try passes";
  return kind === "any" ? `at least 1 of ${k} tries passes` : k === 2 ? "both tries pass" : `all ${k} tries pass`;
}

/** Whether a run gets a table of pass^k and pass@k, as agents' do, or only a line for each at its number of repeats. */
export function showsAllTries({ passK, turns, metrics, gates }: Summary): boolean {
  const cares = turns !== undefined || applied(metrics.tools) || gates.some(({ metric }) => triesOf(metric));
  return passK !== undefined && cares;
}

function triesFacts(summary: Summary): [string, string][] {
  const last = summary.passK?.at(-1);
  if (!last?.cases || showsAllTries(summary)) return [];
  const chance = (kind: "all" | "any", sign: string): string =>
    `${describeTries(kind, last.k)} (pass${sign}${last.k}) ${number(last[kind])}, ${triesInterval(last, kind)}`;
  const basis =
    last.cases < (summary.metrics.pass?.cases ?? 0)
      ? `; on the ${count(last.cases, "case")} with every try scored`
      : "";
  return [["Repeats", `${chance("all", "^")}; ${chance("any", "@")}${basis}`]];
}

export function triesInterval({ intervals, cases }: PassK, kind: "all" | "any"): string {
  return markedInterval({ low: null, high: null, ...intervals[kind], scale: [0, 1], rough: cases < roughBelow });
}

export function gateValue(gate: GateResult, { metrics, cases }: Pick<Summary, "metrics" | "cases">): string {
  const { metric, value } = gate;
  const scale = "minAgreement" in gate ? undefined : metrics[metric]?.scale;
  if ("baseline" in gate && value !== null) {
    const part = gate.paired < cases ? `, on ${grouped(gate.paired)} of ${count(cases, "case")}` : "";
    return `${metric} ${number(value, scale)}, was ${number(gate.before, scale)}${part}`;
  }
  return isLatency(metric) ? duration(value) : number(value, scale);
}

/** One sentence on how the run ended. */
export function verdictOf(summary: Summary): string {
  const { earlyStop, stopped } = summary;
  if (!earlyStop || stopped) return outcomeOf(summary);
  return `${outcomeOf(summary)}. It stopped at ${describeAsked(summary)}, ${describeEarlyStop(earlyStop)}`;
}

function outcomeOf(summary: Summary): string {
  const { status, gates, answers, stopped, selection } = summary;
  const total = count(answers.total, unitOf(summary));
  const having = (wanted: string): number => gates.filter((gate) => gate.status === wanted).length;
  const withErrors = `${grouped(answers.errors)} of ${total} had an error`;
  if (stopped && answers.pending > 0)
    return `${stopped.replace(/\.$/, "")}. ${grouped(answers.pending)} of ${total} still to do`;
  if (status === "failed" && having("failed") === 0) return "cases of the baseline are missing";
  if (status === "failed") return `${having("failed")} of ${count(gates.length, "gate")} failed`;
  if (status === "inconclusive") {
    return having("inconclusive") > 0
      ? `${having("inconclusive")} of ${count(gates.length, "gate")} cannot be decided`
      : answers.errors > 0
        ? withErrors
        : "no case passes";
  }
  if (selection.shard) return "this shard is complete; gates are decided by `bareme merge`";
  if (!isGated(summary)) {
    const lack = gates.length > 0 ? "the suite has a gate only on its judge" : "the suite has no gate";
    return `nothing was gated, since ${lack}`;
  }
  const held = ["the gate holds", "both gates hold"][gates.length - 1] ?? `all ${gates.length} gates hold`;
  return answers.errors > 0 ? `${held}, although ${withErrors}` : held;
}

export function describeDiagnoses({ diagnoses: counts }: Summary): string[] {
  return Object.entries(counts)
    .sort(([, a], [, b]) => b - a)
    .map(([diagnosis, cases]) => `${diagnoses[diagnosis as Diagnosis]} (${count(cases, "case")})`);
}

export const cutShortNote = "ended at maxTurns, before the simulated user had finished";

export const failedBy = { target: "the target failed", user: "the simulated user failed, not the target" };

export const describeStep = (step: string): string => (step === "user" ? "simulated user" : step);

/** The facts that stand beside the metrics, each under its label. */
export function describeFacts(summary: Summary): [label: string, text: string][] {
  const { latency, firstToken, retries, usage, answers, reused, variations, unreviewed, models, disputed, revisions } =
    summary;
  const used = (part: Usage): string | false => part.inputTokens + part.outputTokens > 0 && describeUsage(part);
  const spread = latency.high === null ? "" : ` (${duration(latency.low)} to ${duration(latency.high)})`;
  const unit = unitOf(summary);
  const timed = `${summary.turns ? "per turn, " : ""}on ${count(latency.scored, unit)}${latency.errors > 0 ? `, ${grouped(latency.errors)} failed` : ""}`;
  const resent = Object.entries(retries).flatMap(([part, times]) =>
    times > 0 ? `${count(times, "request")} sent again to the ${part}` : [],
  );
  const causes = { answer: "the answer varied", judge: "the judge varied", both: "both varied" };
  const facts: [string, string | false][] = [
    ...shownMetrics(summary).map(([name, figure]): [string, string | false] => [name, describeSpread(name, figure)]),
    ["Sample", summary.earlyStop !== undefined && describeSample(summary)],
    ...triesFacts(summary),
    ["Turns", describeTurns(summary)],
    [
      "Latency",
      latency.mean !== null &&
        `mean ${duration(latency.mean)}${spread}, p50 ${duration(latency.p50)}, p95 ${duration(latency.p95)}, ${timed}`,
    ],
    [
      "First token",
      firstToken.scored > 0 &&
        `p50 ${duration(firstToken.p50)}, p95 ${duration(firstToken.p95)}, on ${count(firstToken.scored, unit)}`,
    ],
    ["Retries", resent.length > 0 && resent.join(", ")],
    ["Target", used(usage.target)],
    ["Judge", used(usage.judge)],
    ["Embeddings", usage.embedding !== undefined && used(usage.embedding)],
    ["Simulated user", usage.user !== undefined && used(usage.user)],
    [
      "Models",
      Object.entries(models)
        .map(([part, versions]) => `${part}: ${versions.join(", ")}`)
        .join("; ") || false,
    ],
    [
      "Dataset",
      Object.entries(revisions)
        .map(([hub, revision]) => `${hub} at ${revision.slice(0, 12)}`)
        .join("; ") || false,
    ],
    ...Object.entries(summary.unscored).map(([name, reason]): [string, string] => {
      const missing = summary.metrics[name]?.missing;
      return ["No score", `${name}, on ${missing ? count(missing, unit) : `any ${unit}`}: ${reason}`];
    }),
    ["Empty", answers.empty > 0 && count(answers.empty, "empty answer")],
    ["Cut off", answers.cutOff > 0 && `${count(answers.cutOff, unit)} reached the token limit`],
    ["Cut short", summary.cutShort !== undefined && `${count(summary.cutShort, "conversation")} ${cutShortNote}`],
    ["Filtered", answers.filtered > 0 && `${count(answers.filtered, "answer")} withheld by the provider`],
    [
      "Reused",
      reused.answers + reused.scorings > 0 &&
        `${count(reused.answers, unit)} and ${count(reused.scorings, "scoring")} from ${summary.rescored ?? "earlier runs"}`,
    ],
    ["Unstable", variations.length > 0 && some(variations.map(({ id, cause }) => `${id} (${causes[cause]})`))],
    ...Object.entries(disputed).map(([panel, cases]): [string, string | false] => [
      "Disputed",
      cases.length > 0 && `${panel}: ${some(cases.map(({ id }) => id))}`,
    ]),
    ["Unreviewed", unreviewed > 0 && `${count(unreviewed, "case")} that nobody has reviewed`],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== false);
}

/** A judge's labels or grades, with how often each came. */
function describeSpread(name: string, { labels, distribution = [] }: Figure): string | false {
  if (labels)
    return Object.entries(labels)
      .map(([label, share]) => `${label} ${(share * 100).toFixed(1)}%`)
      .join(", ");
  const graded = !name.includes(".") && distribution.length > 0 && distribution.every(({ from, to }) => from === to);
  return graded && `grades ${distribution.map((bin) => `${bin.from} × ${grouped(bin.count)}`).join(", ")}`;
}

export type Facts = [label: string, text: string][];

export function factsOf(facts: readonly (readonly [string, string | false | null | undefined])[]): Facts {
  return facts.flatMap(([label, text]): Facts => (text ? [[label, text]] : []));
}
