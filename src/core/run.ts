import type { Answer, Finish } from "./answer.ts";
import type { LineForm, OpenBatch } from "./batch.ts";
import type { PlacedCase } from "./case.ts";
import type { Gate } from "./gate.ts";
import type { Json, JsonObject } from "./json.ts";
import type { Metric, Scores } from "./scorer.ts";
import type { Seal } from "./secrets.ts";
import type { Span, Usage } from "./step.ts";
import type { VariantChoice } from "./variant.ts";
import type { Where } from "./where.ts";

/** The target or a scorer, as a run remembers it. */
export interface PlannedPart {
  readonly name: string;
  /** What came from a variable is there by its name. */
  readonly identity: JsonObject;
  /** Its `portableHash`, where the stored identity does not give it. */
  readonly portable?: string;
  /** The `portableHash` that version 0.1 gave it, where that is another. */
  readonly formerly?: string;
  /** Of the name and the real identity, keys aside. Steps belong to a part by this, so a changed part starts afresh. */
  readonly hash: string;
  /** The ids of the models that it calls. */
  readonly models: readonly string[];
}

export interface PlannedTarget extends PlannedPart {
  readonly fields: readonly string[];
  /** The simulated user who talks to it. */
  readonly user?: PlannedPart;
}

export interface PlannedScorer extends PlannedPart {
  readonly kind: string;
  readonly metrics: readonly Metric[];
  /** The fields of a case that it reads. Version 0.1.0 did not keep them. */
  readonly reads?: readonly string[];
}

/** Which of a suite's cases a run takes. */
export interface Selection {
  readonly only?: Where;
  /** How many of the matching cases to pass over first. */
  readonly offset?: number;
  readonly limit?: number;
  /** `index` counts from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
}

/** Values given in place of the suite's own. */
export interface Overrides {
  /** A case file. */
  readonly cases?: string;
  /** The model under test, as `provider:model`. */
  readonly model?: string;
  readonly modelUrl?: string;
  /** The model of every judge, as `provider:model`. */
  readonly judge?: string;
  readonly judgeUrl?: string;
  /** A prompt file for the judge. */
  readonly judgePrompt?: string;
  /** The variants of the matrix to take, as in `{ chunk: 500 }`. */
  readonly variant?: VariantChoice;
}

/** What a run sets out to do. It holds no secret. */
export interface Plan {
  readonly suite: string;
  /** The suite's file or the preset's name; absent for a suite given as an object. */
  readonly source?: string;
  readonly overrides: Overrides;
  readonly snapshot: Json;
  readonly target: PlannedTarget;
  readonly scorers: readonly PlannedScorer[];
  readonly gates: readonly Gate[];
  readonly repeats: number;
  /** Set when the run measures a baseline, so that its repeats are the ones chosen for that. */
  readonly purpose?: "baseline";
  readonly selection: Selection;
  /** The revision of each Hub dataset. */
  readonly revisions: Readonly<Record<string, string>>;
  /** The ids of the runs whose answers this one scores. Its own target is then never asked. */
  readonly answersFrom?: readonly string[];
  /** Version 0.1.0 left skips, edited cases and recall out of its gates. Its runs lack this, and keep their verdicts. */
  readonly strict?: true;
  /** In a matrix, the value of each factor, in the matrix's order. A repeated `--model` is the factor `model`. */
  readonly variant?: JsonObject;
  /** The same for all the variants that were run together. `size` is how many they are. */
  readonly experiment?: {
    readonly id: string;
    readonly size: number;
    /** What a repeated `--model` gave, from which a variant that has no run yet can be made. */
    readonly models?: readonly Pick<Overrides, "model" | "modelUrl">[];
  };
}

export interface RunInfo {
  readonly id: string;
  /** An ISO 8601 time. */
  readonly created: string;
  /** The version of Barème that began the run. */
  readonly version: string;
  readonly plan: Plan;
  readonly cases: number;
  /** For a shard, a hash of all the suite's cases, by which `merge` knows that shards share out the same ones. */
  readonly shardOf?: string;
  /** Metrics that answers brought beyond the declared ones, such as `recall.vector`. */
  readonly parts: readonly string[];
  readonly notices: readonly string[];
  /** Wall time, over every invocation. */
  readonly seconds: number;
  /** The flags of the last invocation that had work to do. */
  readonly invocation?: Invocation;
  /** Why the last invocation ended early. */
  readonly stopped?: string;
  readonly order?: CaseOrder;
  /** Why `--until-decided` left cases unasked. It is void once they are asked, so readers take the summary's. */
  readonly earlyStop?: EarlyStop;
  /** Those that it has yet to collect. Absent until it sends one. */
  readonly batches?: readonly OpenBatch[];
  /** For the first cases that regressed. They are kept here so that the run can be reported alone. */
  readonly earlier?: readonly EarlierAnswer[];
}

/** What an earlier run holds of a case, in short. */
export interface EarlierAnswer {
  readonly id: string;
  readonly run: string;
  /** One for each turn. */
  readonly replies: readonly EarlierReply[];
}

export interface EarlierReply {
  readonly answer: string;
  readonly calls?: readonly string[];
  readonly retrieved?: readonly string[];
}

/** The options that hold for one invocation only. A resume does not inherit them, so the command to resume repeats them. */
export interface Invocation {
  readonly concurrency?: number;
  readonly timeout?: number;
  readonly outage?: number;
  readonly cache?: string;
  readonly budget?: number;
  /** Without its password. */
  readonly queue?: string;
  readonly untilDecided?: boolean;
  readonly batch?: boolean;
  readonly resumeCommand?: string;
}

/** The random order in which `--until-decided` asks, and how many variants share it and the risk of a wrong decision. */
export interface CaseOrder {
  readonly seed: string;
  readonly variants: number;
}

/** `decided` when the gates' outcome is known, and `best` when every other variant is beaten as well. */
export type EarlyStop =
  | { readonly reason: "decided" | "best" }
  | {
      readonly reason: "beaten";
      /** The run that beat this one, on `metric`, once both had been asked `after` cases. */
      readonly by: { readonly run: string; readonly variant?: JsonObject };
      readonly metric: string;
      readonly after: number;
    };

export interface RunCase extends PlacedCase {
  /** Its rank among all the suite's cases, from 1, whatever the selection. */
  readonly position: number;
  /** Of the real case, whatever is hidden in the stored one. */
  readonly hash: string;
  /** The hash that version 0.1 gave it, where that is another. */
  readonly formerHash?: string;
  /** What is hidden in the case. */
  readonly seals?: readonly Seal[];
  /** The metrics that it should get. */
  readonly applies: readonly string[];
}

/** One answer or one scoring: all that summaries need of it. */
export interface Step {
  readonly repeat: number;
  /** The hash of its target or scorer. */
  readonly part: string;
  /** A hash of all that determines the result. */
  readonly key: string;
  /** Set when the step as a whole failed. */
  readonly error?: string;
  readonly answer?: {
    readonly hash: string;
    readonly finish?: Finish;
    readonly empty?: true;
    readonly cutShort?: true;
  };
  readonly scores?: Scores;
  /** With the time lost to a server's faults, and without queueing; null when nothing was measured. */
  readonly seconds: number | null;
  /** For a streamed answer, the part of `seconds` that passed before its first text. */
  readonly firstToken?: number;
  /** How many requests were sent again. A second try of the whole step counts as one. */
  readonly retries?: number;
  /** Set when it was lost to a fault that may pass, and can be taken again without repeating an effect. */
  readonly transient?: true;
  /** Set when it was taken from another run. */
  readonly reused?: boolean;
  readonly usage?: Usage;
  /** What a simulated user used, which `usage` leaves out. */
  readonly userUsage?: Usage;
  /** Set when the error is a simulated user's, and not the target's. */
  readonly failedBy?: "user";
  /** For a conversation, the latency of each turn that was answered. `seconds` is their mean. */
  readonly turnSeconds?: readonly (number | null)[];
  /** The model versions that answered. */
  readonly versions?: readonly string[];
}

/** What a call has cost that no step yet holds, since its own has not ended. */
export interface UnendedCall extends Pick<Step, "part" | "usage" | "userUsage"> {
  /** The key of its step. */
  readonly step: string;
}

/** One of the calls of a step that is not settled, such as a turn of a conversation. */
export interface StoredCall extends UnendedCall {
  readonly key: string;
  /** Absent when the call must be made again. */
  readonly value?: unknown;
  readonly seals?: readonly Seal[];
  readonly seconds: number;
  readonly spans: readonly Span[];
  /** Set for a line of a batch, whose value is a `LineReply`. `within` has the keys of the calls that it is part of. */
  readonly line?: LineForm & Pick<Span, "role"> & { readonly batch: string; readonly within: readonly string[] };
  /** The name of the batch that it still waits for. */
  readonly batch?: string;
}

/** The bulky rest of a step, read only when it is shown. */
export interface StepDetail {
  /** For a conversation that failed, its turns until then. */
  readonly answer?: Answer;
  /** What is hidden in the answer. */
  readonly seals?: readonly Seal[];
  /** Milliseconds since 1970. */
  readonly start?: number;
  readonly traceparent?: string;
  readonly spans: readonly Span[];
}

export interface StepResult {
  readonly step: Step;
  readonly detail: StepDetail;
  /** The calls that the next attempt need not make again, when the step is not settled. */
  readonly calls?: readonly StoredCall[];
}

export interface StoredStep extends Step {
  readonly id: number;
}

/** A case with its steps, oldest first. A step that failed stays, and a later one of its part and repeat replaces it. */
export interface Entry extends RunCase {
  readonly steps: readonly StoredStep[];
}

export interface RunReader {
  readonly info: RunInfo;
  /** In the cases' order, a few at a time. */
  entries(): Iterable<Entry>;
  entry(position: number): Entry | undefined;
  detail(step: StoredStep): StepDetail;
  unendedCalls(): readonly UnendedCall[];
}

export interface RunWriter extends RunReader {
  /** Queues a step for the next commit, which comes within a turn of the event loop. */
  append(position: number, result: StepResult): void;
  /** Likewise. It stays until its step is appended. */
  appendCall(call: StoredCall): void;
  /** The stored calls of the step that has this key. */
  calls(step: string): readonly StoredCall[];
  /** Resolves once every queued step is stored. Rejects with `StopRun` when the file cannot be written. */
  stored(): Promise<void>;
  /** Changes what the run says of itself, with the next commit. */
  update(change: Partial<RunInfo>): void;
}

/** Up to this many steps, a search costs less than an index. */
const fewSteps = 16;
const byRepeat = new WeakMap<readonly StoredStep[], StoredStep[][]>();

/** The steps of one repeat, oldest first, in a time that does not grow with the number of repeats. */
export function stepsAt({ steps }: Entry, repeat: number): readonly StoredStep[] {
  if (steps.length <= fewSteps) return steps.filter((step) => step.repeat === repeat);
  let index = byRepeat.get(steps);
  if (index === undefined) {
    index = [];
    for (const step of steps) index[step.repeat] = [...(index[step.repeat] ?? []), step];
    byRepeat.set(steps, index);
  }
  return index[repeat] ?? [];
}

export function latestStep(entry: Entry, part: PlannedPart, repeat: number): StoredStep | undefined {
  return stepsAt(entry, repeat).findLast((step) => step.part === part.hash);
}

/** The last repeat that has a step, re-asks included, or 0. */
export function lastRepeat({ steps }: Entry): number {
  return steps.reduce((last, { repeat }) => Math.max(last, repeat), 0);
}

/** Whether a step needs no second try. */
export function isSettled(step: Pick<Step, "error" | "scores">): boolean {
  return step.error === undefined && Object.values(step.scores ?? {}).every((outcome) => outcome.status !== "error");
}
