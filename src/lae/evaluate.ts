import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { InvalidInput, invalid } from "../core/errors.ts";
import { valueAt } from "../core/json.ts";
import type { RunInfo } from "../core/run.ts";
import type { CallOptions, RunOptions } from "../engine/options.ts";
import { RunChanged } from "../engine/resume.ts";
import { run } from "../features/run/index.ts";
import type { SuiteConfig } from "../index.ts";
import { unlessHeldOpen } from "../io/held-open.ts";
import { explainSystemError } from "../io/system-error.ts";
import { writeAtomically } from "../io/write.ts";
import type { Summary } from "../results/summary.ts";
import { isBeingWritten } from "../store/lock.ts";
import { makePrivateFolder } from "../store/privacy.ts";
import { Store, withRun } from "../store/store.ts";
import { type Heading, publish, resultsIn, storeIn, summaryIn } from "./folder.ts";
import { Log } from "./log.ts";
import { judgeModel, type Mode, testedModel } from "./models.ts";
import { type EvaluationSettings, type Notify, notifier, readSettings } from "./settings.ts";
import { preset, suiteOf, targetName } from "./suite.ts";
import type { EvaluationSummary } from "./summary.ts";

export interface EvaluationOptions
  extends Pick<CallOptions, "env" | "onEvent" | "signal" | "timeout" | "judgePrompt" | "batch"> {
  /** How many cases to take, counted from `startFrom`. By default `MAX_SAMPLES`, or all. */
  readonly maxSamples?: number;
  /** The first `sample_idx`. When it is given, the results join those in the folder. */
  readonly startFrom?: number;
  /** A local copy of the dataset. */
  readonly dataset?: string;
  /** By default an unfinished run is resumed. True also tries a finished run's failures again; false starts anew. */
  readonly resume?: boolean;
}

export interface Evaluation {
  readonly folder: string;
  /** Of the whole folder. */
  readonly summary: EvaluationSummary;
  /** Of this run alone. */
  readonly run: Summary;
}

/** Runs the preset as the variables say, and writes the results folder. */
export async function evaluate(mode: Mode, sync: boolean, options: EvaluationOptions): Promise<Evaluation> {
  const notify = notifier(options);
  const settings = await readSettings(options);
  if (settings.env.EXTERNAL_PROVIDER && mode !== "generate") {
    notify(`the ${mode} mode is for MODEL_ENDPOINT, and changes nothing for a hosted model`);
    return evaluate("generate", sync, options);
  }
  const { folder } = settings;
  const { dataset, startFrom: offset, maxSamples: limit = settings.maxSamples, resume } = options;
  const suite = suiteOf(settings, mode);
  const heading = headingOf(settings, mode, options);
  const store = openStore(folder);

  const isOwn = ({ plan }: RunInfo): boolean =>
    plan.target.name === targetName(settings, mode) && plan.target.models[0] === heading.configuration.model;
  const earlier = store.latest(
    (info) => isOwn(info) && info.plan.selection.offset === offset && info.plan.selection.limit === limit,
  );
  if (resume && earlier === undefined)
    throw invalid("there is no run of this command to resume", { file: folder, fix: "leave out --resume" });
  const resumed = earlier && (resume ?? !isFinished(earlier)) ? earlier : undefined;

  if (offset !== undefined) {
    // A crash leaves its results in its run file only, and they are what this run is meant to continue.
    const last = store.latest();
    if (last && last !== resumed && !isFinished(last))
      await withRun(last, {}, async (file) => isOwn(file.info) && (await publish(file, folder, heading, notify)));
    await checkContinuation(folder, heading, notify);
  }

  const log = new Log(join(folder, "evaluation.log"), settings.logLevel, notify);
  const result = await resumeOrRun(suite, resumed, notify, {
    ...options,
    ...{ offset, limit, cases: dataset, env: settings.env, store: store.folder },
    concurrency: sync ? 1 : settings.concurrentRequests,
    onStep: log.onStep,
  })
    .catch(withOwnFlag)
    .finally(() => log.close());
  const file = store.fileOf(result.run);
  if (result.cases === 0) {
    unlessHeldOpen(() => rmSync(file));
    throw invalid(`the dataset has no sample ${offset}`, { fix: "give a lower --start-from; samples count from 0" });
  }
  const summary = await withRun(file, {}, (reader) => publish(reader, folder, heading, notify));
  if (result.stopped === undefined) await writeAtomically(finishMark(file), "");
  return { folder, summary, run: result };
}

function openStore(folder: string): Store {
  const store = new Store(storeIn(folder));
  try {
    mkdirSync(folder, { recursive: true });
    makePrivateFolder(store.folder);
  } catch (error) {
    throw explainSystemError(error, "written", folder);
  }
  if (!store.ids().some((id) => isBeingWritten(store.fileOf(id)))) return store;
  const fix = "wait for it to end, or give this one another RESULTS_DIR";
  throw invalid("another run is writing this folder", { file: folder, fix });
}

/** The library's advice names the flag of `bareme run`. */
function withOwnFlag(error: unknown): never {
  if (!(error instanceof InvalidInput)) throw error;
  throw new InvalidInput(
    error.problems.map((problem) => ({ ...problem, fix: problem.fix?.replace("--cases", "--dataset") })),
  );
}

/** A run is finished once its results are in the folder: a crash just before that must not cost a new run. */
const finishMark = (runFile: string): string => `${runFile}.done`;
const isFinished = (runFile: string): boolean => existsSync(finishMark(runFile));

/** Unless resuming was demanded, a run whose model or cases have changed gives way to a new one. */
async function resumeOrRun(
  suite: SuiteConfig,
  earlier: string | undefined,
  notify: Notify,
  given: RunOptions,
): Promise<Summary> {
  const options = { ...given, resumeCommand: "lae-eval run --resume" };
  const onEvent: RunOptions["onEvent"] = (event) => {
    if (event.type === "start") notify(`resuming the run ${event.run} (--no-resume starts a new one)`);
    options.onEvent?.(event);
  };
  try {
    if (earlier) return await run(suite, { ...options, resume: earlier, onEvent });
  } catch (error) {
    if (!(error instanceof RunChanged) || options.resume) throw error;
    notify(`${error.problems[0]?.message}, so a new run begins`);
  }
  return run(suite, { ...options, resume: false });
}

/** Finds what would spoil the merge before any call is paid for. */
async function checkContinuation(folder: string, heading: Heading, notify: Notify): Promise<void> {
  await resultsIn(folder, () => undefined);
  const [before, now] = [await summaryIn(folder), { ...heading }];
  const change = (path: string): string | undefined => {
    const [was, is] = [valueAt(before, path), valueAt(now, path)];
    return was === undefined || was === is ? undefined : `${path} was ${was} and is now ${is}`;
  };
  const otherModel = change("model_name") ?? change("configuration.model");
  if (otherModel) {
    const fix = "give this model its own MODEL_NAME or RESULTS_DIR";
    throw invalid(`--start-from would mix the results of two models: ${otherModel}`, { file: folder, fix });
  }
  const others = ["mode", "evaluator", "temperature", "max_tokens"].flatMap(
    (key) => change(`configuration.${key}`) ?? [],
  );
  if (others.length > 0) notify(`the folder will mix results of different settings: ${others.join("; ")}`);
}

function headingOf(settings: EvaluationSettings, mode: Mode, { dataset, judgePrompt }: EvaluationOptions): Heading {
  const { id, temperature, maxTokens } = testedModel(settings, mode);
  return {
    model_name: settings.modelName,
    dataset_name: preset.cases.hub,
    configuration: {
      max_tokens: maxTokens,
      temperature,
      batch_size: settings.batchSize,
      concurrent_requests: settings.concurrentRequests,
      model: id,
      mode,
      evaluator: judgeModel(settings.env).id,
      dataset_file: dataset && resolve(dataset),
      judge_prompt: judgePrompt && resolve(judgePrompt),
    },
  };
}
