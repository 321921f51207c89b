import { dirname } from "node:path";
import { invalid, messageOf, StopRun } from "../core/errors.ts";
import type { RunReader, StepResult } from "../core/run.ts";
import { realAnswer } from "../core/sealed.ts";
import type { Secrets } from "../core/secrets.ts";
import { keepSummary } from "../gates/summarise.ts";
import type { Summary } from "../results/summary.ts";
import { StepCache } from "../store/cache.ts";
import { readWhole } from "../store/digest.ts";
import type { RunJournal } from "../store/run-journal.ts";
import { Store } from "../store/store.ts";
import type { RunBatches } from "./batch/index.ts";
import { type BudgetGuard, budgetGuard, withAllSpent } from "./budget.ts";
import { concealAgain } from "./conceal.ts";
import { outageReporter } from "./events.ts";
import { type Execution, execute } from "./execute.ts";
import { type CallOptions, invocationOf, type RunOptions } from "./options.ts";
import { LocalPerformer, type Performer, type Task } from "./performer.ts";
import type { Schedule } from "./schedule.ts";
import { type LostWork, secondTries } from "./second-try.ts";
import type { Session } from "./session.ts";
import { exportTraces } from "./traces/index.ts";
import { WallClock } from "./wall-clock.ts";
import { countWork, type Work, workOn } from "./work.ts";

export const defaultConcurrency = 8;

interface ExecuteOptions {
  readonly isNew?: boolean;
  /** Set when the answers are not the target's own: they are kept from the collector. */
  readonly isReplay?: boolean;
  readonly performer?: Performer;
  /** Further repeats, each round worked out once the one before is stored. By default, a baseline's confirmations. */
  readonly rounds?: Iterable<readonly Work[]>;
  readonly schedules?: readonly Schedule[];
  /** A budget that other runs draw on too. */
  readonly budget?: BudgetGuard;
  /** Stands between the run and whoever takes its steps. */
  readonly around?: (performer: Performer) => Performer;
}

/** Takes every step that a run still lacks, and sums it up. A run that stops early returns too, as inconclusive. */
export async function executeRun(
  run: RunJournal,
  session: Session,
  options: CallOptions,
  { isNew, isReplay, performer, rounds, schedules, budget, around = (same) => same }: ExecuteOptions = {},
): Promise<Summary> {
  const clock = new WallClock(run);
  const { suite, notices, emit } = session;
  const { id, plan, cases } = run.info;
  const spend = budget ?? (options.budget === undefined ? undefined : budgetGuard(options.budget, [run]));
  const batches = await batchesFor(run, session, options, spend, !performer && !rounds);
  emit({ type: "start", run: id, file: run.file });

  const total = cases * plan.repeats;
  const progress = { total, done: isNew ? 0 : total - countWork(run), errors: 0 };
  emit({ type: "progress", ...progress });
  const cache = cacheFor(run, options);
  const { resources } = suite;
  const traces = isReplay ? undefined : await exportTraces(run.info, resources);
  const hasRounds = rounds !== undefined || plan.gates.some((gate) => "baseline" in gate);
  const onOutage = outageReporter(suite.secrets, (outages) => emit({ type: "outages", outages }));
  const execution: Execution = {
    run,
    performer: around(
      performer ?? new LocalPerformer(suite, options.timeout, { outageSeconds: options.outage, onOutage }, batches),
    ),
    concurrency: options.concurrency ?? suite.config.concurrency ?? defaultConcurrency,
    schedules,
    signal: options.signal,
    reuse: cache && ((task) => reused(task, cache, suite.secrets)),
    onStep(runCase, { step, detail }, traceparent) {
      traces?.add(runCase, { step, detail }, traceparent);
      const by = plan.scorers.find(({ hash }) => hash === step.part)?.name ?? "target";
      options.onStep?.({ run: id, position: runCase.position, by, step, detail });
      if (notices.size > 0) keepNotices(run, notices);
      spend?.(step);
    },
    onCall: spend,
  };

  const deferred: LostWork[] = [];

  /** Does the work, then once more what a passing fault cost. Until then, that counts as an error and not as done. */
  async function executeTwice(work: Iterable<Work>): Promise<string | undefined> {
    const lost: LostWork[] = [];
    const pass = async (steps: Iterable<Work>, isSecond: boolean): Promise<string | undefined> => {
      const onDone: Execution["onDone"] = ({ entry, repeat }, { settled, isLost, traceId }) => {
        if (isLost && !isSecond) lost.push({ position: entry.position, repeat });
        else {
          traces?.end(traceId);
          progress.done++;
        }
        progress.errors += Number(!settled) - Number(isSecond);
        emit({ type: "progress", ...progress });
      };
      const onDeferred: Execution["onDeferred"] = ({ entry, repeat }, waiting) => {
        deferred.push({ position: entry.position, repeat, waiting });
        progress.errors -= Number(isSecond);
      };
      spend?.();
      const stopped = await execute(steps, { ...execution, onDone, onDeferred });
      await run.stored();
      return stopped;
    };
    return (await pass(work, false)) ?? (lost.length > 0 ? pass(secondTries(run, lost), true) : undefined);
  }

  /** What a killed run must have stored. An invocation with nothing to do leaves the file as it is. */
  function noteInvocation(): void {
    run.update({ invocation: suite.secrets.hide(invocationOf(options)) });
    clock.keep();
  }

  /** Does the work, and after each round of batches what waited for them. */
  async function executeAll(work: Iterable<Work>): Promise<string | undefined> {
    noteInvocation();
    let stopped = await executeTwice(work);
    while (stopped === undefined && batches && deferred.length > 0) {
      stopped = (await batches.round()) ?? (await executeTwice(secondTries(run, deferred.splice(0))));
    }
    return stopped;
  }

  const entries = schedules?.find((schedule) => schedule.entries)?.entries?.() ?? run.entries();
  let stopped: string | undefined;
  try {
    if (run.info.batches?.length) noteInvocation();
    stopped = await batches?.catchUp();
    if (progress.done < total) stopped ??= await executeAll(workOn(plan, entries));
    await run.stored();
    if (stopped === undefined && hasRounds) {
      for (const round of rounds ?? (await import("./reasks.ts")).confirmations(run)) {
        progress.total += round.length;
        stopped = await executeAll(round);
        if (stopped !== undefined) break;
      }
    }
  } catch (error) {
    if (!(error instanceof StopRun)) throw error;
    stopped ??= messageOf(error);
  } finally {
    clock.stop();
    batches?.close();
    cache?.close();
    await traces?.close();
  }
  keepNotices(run, notices);
  run.update({ stopped: suite.secrets.hide(withAllSpent(stopped, spend)) });
  // An invocation that changed nothing adds no time, so the summary in the file still holds.
  const kept = readWhole<Summary>(run);
  if (kept) return kept;
  clock.store();
  const summary = keepSummary(run);
  const regressed = summary.failures.filter(({ change }) => change.kind === "regressed");
  // A rescored run is younger than its answers, so what came before it may have come after them.
  if (regressed.length === 0 || isReplay || plan.answersFrom) return summary;
  const { earlierAnswers } = await import("./earlier-answers.ts");
  const earlier = earlierAnswers(run, regressed, new Store(dirname(run.file)), suite.secrets);
  if (earlier.length === 0) return summary;
  run.update({ earlier });
  return keepSummary(run);
}

/** A run that has sent a batch collects it, with `batch` or without. Only this process's own steps can wait for one. */
async function batchesFor(
  run: RunJournal,
  session: Session,
  options: RunOptions,
  spend: BudgetGuard | undefined,
  isOwn: boolean,
): Promise<RunBatches | undefined> {
  if (!options.batch && run.info.batches === undefined) return undefined;
  const other = options.queue === undefined ? options.untilDecided && "--until-decided" : "--queue";
  if (other && run.hasLines) {
    throw invalid(`this run has calls in a batch, which ${other} cannot wait for`, {
      fix: `resume it without ${other}`,
    });
  }
  if (isOwn) return new (await import("./batch/index.ts")).RunBatches(run, session, options, spend);
  if (options.batch) session.suite.resources.notify("This operation sends no batch, so models are called directly.");
  return undefined;
}

function keepNotices(run: RunJournal, notices: ReadonlySet<string>): void {
  const fresh = [...notices].filter((notice) => !run.info.notices.includes(notice));
  if (fresh.length > 0) run.update({ notices: [...run.info.notices, ...fresh] });
}

/** What is hidden in a question or an answer may not be what was hidden in the cached one, unless a seal says so. */
function reused({ key, seals, scoring }: Task, cache: StepCache, secrets: Secrets): StepResult | undefined {
  const found = (scoring ? realAnswer(scoring, secrets) : !seals) ? cache.get(key) : undefined;
  if (found === undefined) return undefined;
  const { answer } = found.detail;
  if (answer && !realAnswer({ ...found.detail, answer }, secrets)) return undefined;
  // How the server behaved then says nothing of today.
  return concealAgain({ ...found, step: { ...found.step, firstToken: undefined, retries: undefined } }, secrets);
}

/** Code scorers always run afresh: they are free, and a user's function can change unseen. */
function cacheFor({ info }: RunReader, { cache, store }: CallOptions): StepCache | undefined {
  if (cache === undefined) return undefined;
  const judges = info.plan.scorers.filter(({ models }) => models.length > 0);
  const parts = cache === "all" ? [info.plan.target, ...judges] : judges;
  return new StepCache(new Store(store), new Set(parts.map(({ hash }) => hash)), info.id);
}
