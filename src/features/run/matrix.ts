import { InvalidInput, invalid } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Plan } from "../../core/run.ts";
import { hidden, withoutPassword } from "../../core/secrets.ts";
import { type VariantChoice, variantName } from "../../core/variant.ts";
import { count, some } from "../../core/wording.ts";
import { beginRun } from "../../engine/begin.ts";
import { notifier } from "../../engine/events.ts";
import { executeTogether, type VariantRun } from "../../engine/execute-together.ts";
import { SuiteRuns } from "../../engine/latest-run.ts";
import type { RunOptions } from "../../engine/options.ts";
import { continueRun, inherited } from "../../engine/resume.ts";
import { type Matrix, type SessionOptions, type SuiteSource, withMatrix } from "../../engine/session.ts";
import { forEveryVariant, type MatrixOptions, withModels } from "../../engine/variants.ts";
import { commandLine } from "../../io/shell.ts";
import { experimentFiles } from "../../store/experiment.ts";
import { RunJournal } from "../../store/run-journal.ts";
import { Store } from "../../store/store.ts";
import type { Variant } from "../../suite/matrix.ts";
import { type MatrixSummary, summariseMatrix } from "./matrix-summary.ts";
import { lastCallOf, type RunSummary } from "./run.ts";

type Options = RunOptions & SessionOptions;
type Experiment = NonNullable<Plan["experiment"]>;

/**
 * Runs every variant of a suite's matrix, or of several models, and ranks them. As with `run`, a failed gate or a
 * stopped variant is told by `status`, and only bad input throws.
 */
export async function runMatrix(source: SuiteSource, options: MatrixOptions = {}): Promise<MatrixSummary> {
  const runs = new SuiteRuns(source, withModels(options));
  const id = options.resume ? runs.experimentToResume(options.resume) : undefined;
  if (id === undefined && typeof options.resume === "string" && options.resume)
    throw invalid(`run ${options.resume} is no variant of an experiment`, { fix: "resume it without a matrix" });
  if (id === undefined && options.resume)
    notifier(options.onEvent)("there is nothing to resume, so a new run begins: the suite's latest run is no matrix");
  return (id && (await resumeMatrix(source, options, id))) || beginMatrix(source, options);
}

export async function beginMatrix(source: SuiteSource, given: MatrixOptions): Promise<MatrixSummary> {
  const options = withModels(given);
  const runs = new SuiteRuns(source, options);
  runs.noteStart();
  return withMatrix(source, options, "run", async (matrix) => {
    if (matrix.variants[0]?.named === undefined)
      throw invalid("this suite has no matrix", { fix: "give it one, or several models, or call run()" });
    const id = `${runs.store.newRun(new Date()).id}-matrix`;
    const summary = await execute(source, matrix, options, id, []);
    runs.forgetStart();
    return summary;
  });
}

/** Continues an experiment, with the variants that its matrix has gained. Gives nothing when a new run is to begin. */
export async function resumeMatrix(
  source: SuiteSource,
  given: MatrixOptions,
  id: string,
): Promise<MatrixSummary | undefined> {
  const stored: RunJournal[] = [];
  try {
    for (const file of experimentFiles(new Store(given.store), id)) stored.push(RunJournal.reopen(file));
    const asked = withModels(given);
    const options = inheritedFrom(stored, asked);
    const runs = new SuiteRuns(source, asked);
    const isBare = given.resume === true;
    const reason = isBare ? runs.whyNotContinue(stored, asked) : undefined;
    const beginAnew = (): undefined =>
      void notifier(given.onEvent)(`there is nothing to resume, so a new run begins: ${reason}`);
    if (reason !== undefined && !runs.mayGrow(stored, asked)) return beginAnew();
    return await withMatrix(source, options, "run", async (matrix) => {
      const kept = matrix.variants.filter((variant) => runOf(variant, stored)).length;
      if (reason !== undefined && (kept === 0 || kept === matrix.variants.length)) return beginAnew();
      if (kept === 0 && !(given.variant && matrix.variants[0]?.named)) {
        throw invalid(`cannot resume ${id}: the matrix no longer has any of its variants`, {
          fix: "undo the change, or start a new run",
        });
      }
      const unasked = isBare ? runs.unaskedOf(stored, asked) : [];
      if (unasked.length > 0) {
        matrix.notify(
          `this verdict is that of an unfinished experiment made with ${unasked.join(" and ")}. Leave out --resume to run the suite as the command gives it`,
        );
      }
      return execute(source, matrix, options, id, stored).catch((error) => {
        // A finished experiment whose suite has changed in other ways too is not the one meant.
        if (reason !== undefined && error instanceof InvalidInput) return beginAnew();
        throw error;
      });
    });
  } finally {
    for (const run of stored) run.close();
  }
}

/** What an experiment was begun with holds, unless given again. */
function inheritedFrom(stored: readonly RunJournal[], asked: Options): Options {
  const { plan } = (stored[0] as RunJournal).info;
  const { model, modelUrl, ...overrides } = plan.overrides;
  const options = inherited({ ...plan, overrides: plan.experiment?.models ? overrides : plan.overrides }, asked);
  const models =
    asked.models ??
    plan.experiment?.models?.map((one) => ({ ...one, ...(asked.modelUrl && { modelUrl: asked.modelUrl }) }));
  if (!asked.models && models && asked.model !== undefined) {
    throw invalid(`this experiment has ${count(models.length, "model")}, and --model gives one`, {
      fix: `leave it out, or resume that one alone with --variant model=${asked.model}`,
    });
  }
  if (models?.some((one) => one.modelUrl?.includes(hidden)))
    throw invalid("a model's address held a key, and was not kept", { fix: "give each --model and --model-url again" });
  return { ...options, models, variant: asked.variant ?? widestChoice(stored), storedVariant: undefined };
}

/** The `--variant` that takes in all those that an experiment's runs were made with. */
function widestChoice(stored: readonly RunJournal[]): VariantChoice | undefined {
  const choices = stored.map(({ info }) => info.plan.overrides.variant ?? {});
  const factors = Object.keys(choices[0] ?? {}).filter((factor) => choices.every((choice) => factor in choice));
  const valuesOf = (factor: string): VariantChoice[string] => [
    ...new Set(choices.flatMap((choice) => choice[factor] ?? [])),
  ];
  return factors.length > 0 ? Object.fromEntries(factors.map((factor) => [factor, valuesOf(factor)])) : undefined;
}

function runOf({ named = {} }: Variant, stored: readonly RunJournal[]): RunJournal | undefined {
  const sorted = (variant: JsonObject): string => variantName(Object.fromEntries(Object.entries(variant).sort()));
  return stored.find(({ info }) => sorted(info.plan.variant ?? {}) === sorted(named));
}

/** Begins or continues the run of each variant, then executes them together. */
async function execute(
  source: SuiteSource,
  matrix: Matrix,
  options: Options,
  id: string,
  stored: readonly RunJournal[],
): Promise<MatrixSummary> {
  refuseSpreading(source, matrix, options);
  const others = stored.filter((run) => !matrix.variants.some((variant) => runOf(variant, [run])));
  const models = matrix.secrets.hide(options.models);
  const experiment: Experiment = { id, size: matrix.variants.length + others.length, ...(models && { models }) };
  const begun: RunJournal[] = [];
  let isInvalid = false;
  try {
    const variants = await forEveryVariant(matrix, async (loaded, variant): Promise<VariantRun> => {
      const session = { ...loaded, experiment };
      const earlier = runOf(variant, stored);
      if (earlier) await continueRun(earlier, session, options);
      const run = earlier ?? (await beginRun(session, options));
      if (!earlier) begun.push(run);
      return { run, session, isNew: !earlier };
    });
    for (const run of others) run.update({ plan: { ...run.info.plan, experiment } });
    if (others.length > 0) {
      const names = others.map(({ info }) => variantName(info.plan.variant ?? {}));
      notifier(options.onEvent)(`this verdict leaves out ${some(names)}, which the suite or the command no longer has`);
    }
    const lastCalls = variants.map(({ run }) => lastCallOf(run));
    const summaries = await executeTogether(variants, options, others);
    const results = variants.map(({ run, isNew }, index) => {
      const summary = summaries[index] as RunSummary;
      const isStored = !isNew && summary.stopped === undefined && lastCallOf(run) === lastCalls[index];
      return isStored ? { ...summary, stored: summary.created } : summary;
    });
    const result = summariseMatrix(
      variants.map(({ run }) => run),
      variants.length,
      results,
    );
    tellStored(result.variants, options);
    return result;
  } catch (error) {
    isInvalid = error instanceof InvalidInput;
    throw error;
  } finally {
    for (const run of begun) isInvalid ? run.abandon() : run.close();
  }
}

/** Shards are merged, and workers serve, one target at a time. */
function refuseSpreading(source: SuiteSource, { variants }: Matrix, { shard, queue, models }: Options): void {
  if (shard === undefined && queue === undefined) return;
  const { named = {}, overrides } = variants[0] as Variant;
  const own = Object.entries(named).filter(([factor]) => !(models && factor === "model"));
  const suite = typeof source === "string" ? source : "SUITE";
  const command = commandLine(["run", suite], {
    model: overrides.model,
    variant: variantName(Object.fromEntries(own)) || undefined,
    shard: shard && `${shard.index}/${shard.count}`,
    queue: queue && withoutPassword(queue),
  });
  throw invalid(
    `${shard ? "--shard" : "--queue"} takes one variant at a time, and the matrix gives ${variants.length}`,
    {
      fix: `run each by itself, as in \`${command}\`, then rank them with \`bareme compare\``,
    },
  );
}

function tellStored(variants: MatrixSummary["variants"], { onEvent }: Options): void {
  const finished = variants.filter(({ stored }) => stored !== undefined);
  const [when] = finished.map(({ created }) => `${created.slice(0, 10)} at ${created.slice(11, 16)} UTC`);
  if (when === undefined) return;
  const which =
    finished.length === variants.length ? "every variant" : some(finished.map((one) => variantName(one.variant)));
  notifier(onEvent)(
    `${which} had finished, so nothing was asked of it: that is a stored verdict, from ${when}. Leave out --resume to ask again`,
  );
}
