import { basename, dirname, resolve } from "node:path";
import { InvalidInput } from "../core/errors.ts";
import type { Invocation, Plan, RunReader } from "../core/run.ts";
import { hidden } from "../core/secrets.ts";
import { variantName } from "../core/variant.ts";
import { summarise } from "../gates/summarise.ts";
import { shownPath, suiteHere } from "../io/paths.ts";
import { commandLine } from "../io/shell.ts";
import type { Summary } from "../results/summary.ts";
import { isBeingWritten } from "../store/lock.ts";
import { RunFile } from "../store/run-file.ts";
import { defaultStore, Store } from "../store/store.ts";

/** What to do about a run that has stopped or has errors. */
export interface NextStep {
  /** Such as "To resume". */
  readonly purpose: string;
  readonly command: string;
}

type Flags = Invocation & { readonly store?: string };

/** Nothing for a run that has finished without an error. Paths are given from the working folder. */
export function nextSteps(run: RunReader, summary: Summary): NextStep[] {
  if (!(run instanceof RunFile) || !lacksSteps(summary)) return [];
  const { name, store } = addressOf(run);
  if (isBeingWritten(run.file)) return [following(name, store)];
  const { answersFrom } = run.info.plan;
  if (answersFrom === undefined) return [resumeRun(run, summary)];
  const lacksScores = summary.answers.pending > 0 || summary.answers.errors > summary.latency.errors;
  // A resume scores what it can, and only then is it known whether answers are lacking too.
  return lacksScores ? [resumeRun(run, summary)] : askAndRescore(run, summary);
}

/** The same for the runs of an experiment, which are resumed together. */
export function experimentSteps(id: string, runs: readonly RunFile[], summaries: readonly Summary[]): NextStep[] {
  const lacking = runs.find(({ info }) => summaries.some((one) => one.run === info.id && lacksSteps(one)));
  if (lacking === undefined) return [];
  if (runs.some(({ file }) => isBeingWritten(file))) return [following(id, addressOf(lacking).store)];
  return [resumeStored(lacking, [id], summaries)];
}

export const lacksSteps = ({ stopped, answers }: Summary): boolean => stopped !== undefined || answers.errors > 0;

/** Completes `words`, which end in `--resume RUN`. A run remembers its cases, repeats and models, but needs these flags again. */
export function resumeStep(words: readonly string[], flags: Flags, summaries: readonly Summary[]): NextStep {
  const { store, concurrency, timeout, outage, cache, queue, untilDecided, batch } = flags;
  const hasTimedOut = summaries.some(({ errors }) => errors.some(({ message }) => message.includes("timed out")));
  const switches = [untilDecided && "--until-decided", batch && "--batch"].flatMap((flag) => flag || []);
  return {
    purpose: summaries.some(({ stopped }) => stopped !== undefined) ? "To resume" : "To try the failed steps again",
    command: commandLine([...words, ...switches], {
      store,
      concurrency,
      outage,
      cache,
      queue,
      // The limit that stopped the run would stop it again.
      timeout: timeout && hasTimedOut ? timeout * 2 : timeout,
      budget: nextBudget(flags.budget, summaries),
    }),
  };
}

export const describeNextStep = ({ purpose, command }: NextStep): string => `${purpose}: ${command}`;

function nextBudget(budget: number | undefined, summaries: readonly Summary[]): number | undefined {
  const stoppedBy = (advice: string): boolean => summaries.some(({ stopped }) => stopped?.includes(advice));
  if (stoppedBy("without --budget")) return undefined;
  const spent = summaries.reduce((sum, { usage }) => sum + Number(usage.cost), 0);
  if (!stoppedBy("higher --budget") && !(budget !== undefined && spent >= budget)) return budget;
  return 2 * (budget !== undefined && spent < 2 * budget ? budget : Math.max(0.01, Math.ceil(spent * 100) / 100));
}

function following(name: string, store: string | undefined): NextStep {
  return { purpose: "It is still running. To follow it", command: commandLine(["view", name], { store }) };
}

/** A variant is resumed alone, unless it is to be stopped once another has beaten it. */
function resumeRun(run: RunFile, summary: Summary): NextStep {
  const { plan, invocation } = run.info;
  const isAlone = plan.experiment !== undefined && plan.experiment.size > 1 && !invocation?.untilDecided;
  const variant = isAlone && plan.variant ? ["--variant", variantName(plan.variant)] : [];
  return resumeStored(run, [addressOf(run).name, ...variant], [summary]);
}

function resumeStored(run: RunFile, named: readonly string[], summaries: readonly Summary[]): NextStep {
  const { plan, batches, order, invocation = { batch: !!batches, untilDecided: !!order } } = run.info;
  const suite = suiteHere(plan.source);
  const lost = lostAddresses(plan);
  const words = [plan.purpose ?? "run", suite ?? "SUITE", "--resume", ...named, ...lost];
  const { purpose, command } = resumeStep(words, { ...invocation, store: addressOf(run).store }, summaries);
  if (run.info.invocation?.resumeCommand)
    return { purpose: `${purpose}, with the flags that it was begun with`, command: run.info.invocation.resumeCommand };
  if (plan.source === undefined) {
    const options = JSON.stringify({ resume: named[0], store: addressOf(run).store });
    const call = plan.experiment ? "runMatrix" : (plan.purpose ?? "run");
    return { purpose: `${purpose}, in the program that holds its suite`, command: `${call}(suite, ${options})` };
  }
  const blanks = [
    invocation.queue?.includes("PASSWORD") && "the queue's password as PASSWORD",
    !suite && "the suite's file as SUITE",
    lost.length > 0 && "the address that held a key as URL",
  ];
  const toFill = blanks.filter(Boolean).join(" and ");
  return { purpose: toFill ? `${purpose}, with ${toFill}` : purpose, command };
}

/** A rescored run never asks the target, so its answers are mended in the run that gave them, which is scored again. */
function askAndRescore(run: RunFile, { latency }: Summary): NextStep[] {
  const { plan } = run.info;
  const { store } = addressOf(run);
  const suite = suiteHere(plan.source) ?? "SUITE";
  const { cases, judge, judgeUrl, judgePrompt } = plan.overrides;
  const judging = { cases, judge, "judge-url": judgeUrl?.includes(hidden) ? "URL" : judgeUrl };
  const anew = {
    purpose: "A rescored run never asks the target. To ask it, in a new run",
    command: commandLine(["run", suite], { ...judging, "judge-prompt": judgePrompt, store }),
  };
  const source = openBeside(run, plan.answersFrom?.[0]);
  if (source === undefined) return [anew];
  try {
    const summary = summarise(source);
    const rescore = commandLine(["rescore", source.info.id, suite], { ...judging, "judge-prompt": judgePrompt, store });
    const hasGainedAnswers = summary.latency.errors + summary.latency.pending < latency.errors;
    if (hasGainedAnswers) return [{ purpose: "To score the answers that have come since", command: rescore }];
    if (source.info.plan.answersFrom || !lacksSteps(summary)) return [anew];
    return [
      ...nextSteps(source, summary).map(({ purpose, command }) => ({
        purpose: `The answers are those of run ${source.info.id}. ${purpose}`,
        command,
      })),
      { purpose: "Then, to score them", command: rescore },
    ];
  } finally {
    source.close();
  }
}

function openBeside({ file }: RunFile, id = ""): RunFile | undefined {
  try {
    return RunFile.open(new Store(dirname(file)).fileOf(id));
  } catch (error) {
    if (error instanceof InvalidInput) return undefined;
    throw error;
  }
}

/** How a command names a run: by its id and its store, or by its path once the file has been renamed. */
function addressOf({ file, info }: RunFile): { name: string; store?: string } {
  const folder = dirname(file);
  if (basename(new Store(folder).fileOf(info.id)) !== basename(file)) return { name: shownPath(file) };
  return { name: info.id, store: resolve(folder) === resolve(defaultStore) ? undefined : shownPath(folder) };
}

/** An address with a key in it was not stored. */
function lostAddresses({ overrides: { modelUrl, judgeUrl } }: Plan): string[] {
  const addresses = Object.entries({ "--model-url": modelUrl, "--judge-url": judgeUrl });
  return addresses.flatMap(([flag, url]) => (url?.includes(hidden) ? [flag, "URL"] : []));
}
