import { resolve } from "node:path";
import { InvalidInput, invalid, messageOf, StopRun } from "../../core/errors.ts";
import type { RunWriter } from "../../core/run.ts";
import { some } from "../../core/wording.ts";
import { locateSuite } from "../../suite/document.ts";
import { notifier } from "../events.ts";
import { defaultConcurrency } from "../execute-run.ts";
import type { CallOptions, SuiteOptions } from "../options.ts";
import type { Performer } from "../performer.ts";
import { differences } from "../resume.ts";
import { isError, type Session, type SuiteSource, withSuite } from "../session.ts";
import { sharedLimits } from "./limits.ts";
import { closeLink, type Link, openLink } from "./link.ts";
import { QueuePerformer } from "./performer.ts";
import { queueName, termsOf } from "./protocol.ts";
import { type Identity, type Member, Roster } from "./roster.ts";
import { watchWorkers } from "./watch.ts";
import { QueueWorker } from "./worker.ts";

/** The steps that a coordinator keeps queued or under way, unless told: enough for 32 workers. */
const defaultQueued = 256;

export interface WorkerOptions extends Omit<SuiteOptions, "cases"> {
  /** The URL of the Redis or Valkey that the coordinator uses. */
  readonly queue: string;
  /** The most steps that this worker takes at once; 8 by default. */
  readonly concurrency?: number;
  /** Ends the worker, once the calls under way are delivered. */
  readonly signal?: AbortSignal;
}

export interface WorkerSummary {
  readonly format: 1;
  /** `inconclusive` when it could not go on. */
  readonly status: "passed" | "inconclusive";
  /** How many steps it took. */
  readonly steps: number;
  /** Why it could not go on, such as a refused key. */
  readonly stopped?: string;
}

/**
 * Takes steps for any run of this suite on a queue, until `signal` aborts or no call can succeed.
 * It throws `InvalidInput` on meeting a coordinator whose suite differs.
 */
export async function work(source: SuiteSource, options: WorkerOptions): Promise<WorkerSummary> {
  const link = await openLink(options.queue, [resolve(), locateSuite(source).folder], notifier(options.onEvent));
  const halt = new AbortController();
  const limits = sharedLimits(link, (error) => halt.abort(error));
  try {
    return await withSuite(source, { ...options, limits }, "run", (session) => serve(link, session, options, halt));
  } finally {
    link.redis.disconnect();
  }
}

async function serve(
  link: Link,
  session: Session,
  options: WorkerOptions,
  halt: AbortController,
): Promise<WorkerSummary> {
  const { suite, notices, emit } = session;
  if (suite.problems.some(isError)) throw new InvalidInput(suite.problems);
  suite.secrets.addFromUrl(options.queue);
  const concurrency = options.concurrency ?? suite.config.concurrency ?? defaultConcurrency;
  const self = { role: "worker", suite: suite.config.name, terms: termsOf(suite), concurrency } as const;
  const roster = new Roster(link, self);
  const onError = (error: unknown): void => halt.abort(error);
  const worker = new QueueWorker(link, queueName(self.terms), { parts: suite, concurrency, notices, onError });
  emit({ type: "listening" });
  notifier(emit)(`Listening at ${link.address} for steps of ${suite.name}, ${concurrency} at once.`);
  roster.watch((others, stirring) => refuseStrangers(self, others, stirring)).catch(onError);

  const ending = AbortSignal.any([halt.signal, ...(options.signal ? [options.signal] : [])]);
  const stopping = (): Promise<void> => worker.stop();
  await (ending.aborted ? stopping() : new Promise((end) => ending.addEventListener("abort", () => end(stopping()))));
  const cause: unknown = halt.signal.reason;
  const stopped = cause === undefined ? undefined : suite.secrets.hide(messageOf(cause));
  await closeLink(link, [roster.leave(stopped)]);
  if (cause !== undefined && !(cause instanceof StopRun || isRedisReply(cause))) throw cause;
  return { format: 1, status: stopped ? "inconclusive" : "passed", steps: worker.steps, stopped };
}

const isRedisReply = (error: unknown): boolean => error instanceof Error && error.name === "ReplyError";

/** Suites that state different names share a server in peace. Any other coordinator is taken to be this worker's. */
function refuseStrangers({ suite, terms }: Identity, others: readonly Member[], stirring: readonly Member[]): void {
  const isOurs = (other: Member): boolean =>
    other.role === "coordinator" && (!suite || !other.suite || other.suite === suite);
  const stranger = stirring.find(isOurs);
  if (!stranger || others.some((other) => isOurs(other) && queueName(other.terms) === queueName(terms))) return;
  const changes = differences(stranger.terms, terms, "", (there, here) => `is ${there} there and ${here} here`);
  throw invalid(`this suite differs from that of the coordinator ${stranger.name}: ${some(changes)}`, {
    fix: "use the same files, version of Barème, --model, --judge and --judge-prompt; only keys and models' addresses may differ",
  });
}

/** A coordinator's hold on its workers. */
export interface Crew {
  readonly options: Pick<CallOptions, "concurrency">;
  performer(run: RunWriter): Performer;
  close(): Promise<void>;
}

/** Connects first, so that a queue that cannot be used leaves no run behind. */
export async function coordinate({ suite, emit }: Session, url: string, options: CallOptions): Promise<Crew> {
  if (!suite.target && !suite.problems.some(isError)) {
    throw invalid("workers cannot score a run again", { fix: "leave out --queue" });
  }
  // What is said of the queue is passing news, and is not kept with the run.
  const say = notifier(emit);
  suite.secrets.addFromUrl(url);
  const link = await openLink(url, [resolve(), suite.folder], say);
  const terms = termsOf(suite);
  const queue = queueName(terms);
  const concurrency = options.concurrency ?? suite.config.concurrency ?? defaultQueued;
  const roster = new Roster(link, { role: "coordinator", suite: suite.config.name, terms, concurrency });
  let tidy = (): Promise<unknown>[] => [];
  return {
    options: { concurrency },
    performer(run) {
      const charge = { run, parts: suite, timeout: options.timeout, notify: suite.resources.notify };
      const performer = new QueuePerformer(link, queue, charge);
      const endWatch = watchWorkers({ link, roster, queue, concurrency, performer, say });
      tidy = () => {
        endWatch();
        return [roster.leave(), performer.close()];
      };
      return performer;
    },
    close: () => closeLink(link, tidy()),
  };
}
