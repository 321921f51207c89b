import { invalid } from "../../core/errors.ts";
import { bearsOnAnswers } from "../../core/gate.ts";
import { answerKey, selector } from "../../core/plan.ts";
import { latestStep, type RunCase, type RunReader } from "../../core/run.ts";
import { isPaid } from "../../core/scorer.ts";
import type { Usage } from "../../core/step.ts";
import { addUsage } from "../../core/step.ts";
import { count, grouped, some } from "../../core/wording.ts";
import { beginRun, checkBudget, planOf } from "../../engine/begin.ts";
import { executeRun } from "../../engine/execute-run.ts";
import type { CallOptions, RunOptions } from "../../engine/options.ts";
import { inherited } from "../../engine/resume.ts";
import { readVerified, type Session, type SuiteSource, withSuite } from "../../engine/session.ts";
import { markedAmong } from "../../gates/marked-cases.ts";
import { unlessHeldOpen } from "../../io/held-open.ts";
import { describeGate } from "../../report/phrases.ts";
import { checkAllAsked } from "../../results/random-order.ts";
import type { Summary } from "../../results/summary.ts";
import type { RunJournal } from "../../store/run-journal.ts";
import type { Store } from "../../store/store.ts";
import { withRun } from "../../store/store.ts";
import { locateSuite } from "../../suite/document.ts";
import { type Degradation, degradations } from "./degrade/index.ts";
import { forecast } from "./forecast.ts";
import {
  type DegradationResult,
  type Evidence,
  modelCallsIn,
  type Proof,
  trialOf,
  untried,
  verdictOn,
} from "./proof.ts";
import { discardRuns, keepProof, proofStore } from "./record.ts";
import { Replay } from "./replay.ts";

export interface ProveOptions extends CallOptions {
  /** Degrades this stored run's answers, in place of those of a new run. */
  readonly run?: string;
}

type OpenEvidence = Evidence & { readonly run: RunJournal };

const kinds = Object.keys(degradations) as Degradation[];

/**
 * Mutation testing for a suite: degrades its passing answers in fifteen ways, and says of each whether the gates then
 * block and which cases would not notice. The target is asked once at most, and never for a degraded answer.
 */
export function prove(suite: SuiteSource, given: ProveOptions = {}): Promise<Proof> {
  if (given.run === undefined) {
    return withSuite(suite, given, "run", (session) => proveOn(session, given, () => freshRun(session, given)));
  }
  return withRun(given.run, given, (stored) => {
    const { id, plan } = stored.info;
    if (plan.selection.shard) throw invalid(`run ${id} is one shard`, { fix: "join the shards with `bareme merge`" });
    checkAllAsked(stored);
    const overrides = plan.source === locateSuite(suite).source ? plan.overrides : { cases: plan.overrides.cases };
    const options = { ...inherited({ ...plan, overrides }, given), model: undefined, modelUrl: undefined };
    return withSuite(suite, options, "score", (session) =>
      proveOn(session, { ...options, run: id }, (scratch) =>
        rescoredRun(stored, session, { ...options, store: scratch.folder }),
      ),
    );
  });
}

async function freshRun(session: Session, options: CallOptions): Promise<OpenEvidence> {
  const run = await beginRun(session, options);
  try {
    return { run, summary: await executeRun(run, session, options, { isNew: true }) };
  } catch (error) {
    run.close();
    throw error;
  }
}

/** The proof is of the suite as it stands today, whatever it was when the answers were given. */
async function rescoredRun(stored: RunReader, session: Session, options: RunOptions): Promise<OpenEvidence> {
  const { target, repeats } = stored.info.plan;
  const [replay, takes] = [new Replay(stored), selector(options)];
  const cases: RunCase[] = [];
  const findings = await readVerified(session, options.only, (runCase) => takes(runCase.case) && cases.push(runCase));
  const unanswered = cases.filter(({ case: testCase }) => {
    const entry = replay.entryOf(testCase.id);
    return (entry && latestStep(entry, target, repeats)?.key) !== answerKey(target, testCase, repeats);
  });
  if (unanswered.length > 0) {
    throw invalid(`run ${stored.info.id} has no answer to ${some(unanswered.map((runCase) => runCase.case.id))}`, {
      fix: "it is unfinished, or the questions have changed; leave out --run to make a new one",
    });
  }
  await checkBudget(session, options);
  return replay.play(session, { plan: planOf(session, options, findings, target), cases }, options);
}

async function proveOn(
  session: Session,
  options: ProveOptions,
  realRun: (scratch: Store) => Promise<OpenEvidence>,
): Promise<Proof> {
  const scratch = proofStore(session.suite, options);
  const earlier = scratch.ids();
  const real = await realRun(scratch);
  const run = options.run ?? real.summary.run;
  const { ids, hole } = markedAmong(real.run.entries(), real.run.info.plan.gates);
  async function kept(found: Omit<Proof, "format" | "suite" | "run">): Promise<Proof> {
    const proof = {
      format: 1,
      suite: real.summary.suite,
      run,
      ...found,
      ...(ids.length > 0 && { knownFailures: ids }),
    } as const;
    await keepProof(scratch, real.run, proof);
    return proof;
  }
  let finished = false;
  try {
    const obstacle = obstacleIn(real.summary, options.run === undefined ? run : undefined);
    if (obstacle)
      return await kept({ status: "inconclusive", reason: obstacle, kinds: [], judged: { calls: 0, most: 0 } });
    const { stopped, ...found } = await tryKinds(real, session, { ...options, store: scratch.folder });
    if (stopped) {
      const reason = `${stopped}. To go on without paying twice, add --run ${run} --cache judge`;
      return await kept({ status: "inconclusive", reason, ...found });
    }
    finished = true;
    return await kept({ ...verdictOn(found.kinds, real.summary, hole), ...found });
  } finally {
    real.run.close();
    // Judges' verdicts are paid for, so the last full set stays for `--cache` to find.
    const paid = session.suite.scorers.some(isPaid);
    for (const id of !paid ? scratch.ids() : finished ? earlier : []) unlessHeldOpen(() => discardRuns(scratch, [id]));
  }
}

/** Gates that do not hold on the real answers would "block" anything. `resumable` is their run's id, if it is new. */
function obstacleIn({ gates, stopped }: Summary, resumable?: string): string | undefined {
  const resume = resumable
    ? `. Finish it with \`bareme run SUITE --resume ${resumable}\`, then add --run ${resumable}`
    : "";
  if (stopped) return `the run of the real answers stopped: ${stopped}${resume}`;
  const failed = gates.filter(({ status }) => status === "failed");
  const unsound = failed.length > 0 ? failed : gates.filter((gate) => gate.status !== "passed" && bearsOnAnswers(gate));
  if (unsound.length === 0) return undefined;
  const trouble = failed.length > 0 ? "already fail" : "cannot be decided";
  return `the gates ${trouble} on the real answers (${some(unsound.map(describeGate))}), so a block would prove nothing. Get \`bareme run\` to pass first`;
}

async function tryKinds(
  real: Evidence,
  session: Session,
  options: CallOptions,
): Promise<Pick<Proof, "kinds" | "judged"> & { stopped?: string }> {
  const { plan } = real.run.info;
  const replay = new Replay(real.run);
  const forecasts = kinds.map((kind) => ({ kind, ...forecast(replay, kind, session.suite.scorers) }));
  const total = (figure: "planned" | "most"): number => forecasts.reduce((sum, one) => sum + one[figure], 0);
  const [planned, most] = [total("planned"), total("most")];
  const reasks = plan.gates.some((gate) => "baseline" in gate) ? " or the baseline gate asks again" : "";
  const message = `the degraded answers take at most ${count(most, "judge call")}: up to ${grouped(planned)}${options.cache ? " unless cached" : ""}, and the rest only where a verdict is unreadable${reasks}`;
  if (most > 0) session.emit({ type: "notice", message });

  const trials: DegradationResult[] = [];
  const judged: { calls: number; most: number; usage?: Usage } = { calls: 0, most };
  const spent = (): number => (real.summary.usage.cost ?? 0) + (judged.usage?.cost ?? 0);
  for (const { kind, fits } of forecasts) {
    if (!fits) {
      trials.push(untried(kind, replay.fitsMarked(kind) ? "through" : "unfit"));
      continue;
    }
    const budget = options.budget && options.budget - spent();
    const degraded = await replay.play(session, { plan, cases: real.run.entries(), kind }, { ...options, budget });
    try {
      for (const { usage } of modelCalls(degraded.run)) {
        judged.calls++;
        judged.usage = addUsage(judged.usage, usage);
      }
      const { stopped } = degraded.summary;
      const overspent = options.budget !== undefined && spent() >= options.budget;
      if (stopped)
        return { kinds: trials, judged, stopped: overspent ? `the budget of $${options.budget} is reached` : stopped };
      trials.push(trialOf(kind, real, degraded));
    } finally {
      degraded.run.close();
    }
  }
  return { kinds: trials, judged };
}

function* modelCalls(run: RunReader): Generator<{ readonly usage?: Usage }> {
  const judges = run.info.plan.scorers.filter(({ models }) => models.length > 0).map(({ hash }) => hash);
  for (const { steps } of judges.length > 0 ? run.entries() : []) {
    const paid = steps.filter(({ part, reused }) => !reused && judges.includes(part));
    for (const step of paid) yield* modelCallsIn(run.detail(step).spans);
  }
}
