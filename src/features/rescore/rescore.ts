import { invalid } from "../../core/errors.ts";
import { hashOf } from "../../core/hash.ts";
import { answerKey } from "../../core/plan.ts";
import { latestStep, type RunCase, type RunReader, type StepResult } from "../../core/run.ts";
import { marksIn } from "../../core/secrets/texts.ts";
import { questionOf } from "../../core/suite.ts";
import { count, some } from "../../core/wording.ts";
import { checkBudget, createRun, planOf } from "../../engine/begin.ts";
import { concealAgain } from "../../engine/conceal.ts";
import { executeRun } from "../../engine/execute-run.ts";
import type { CallOptions } from "../../engine/options.ts";
import { inherited } from "../../engine/resume.ts";
import { readVerified, type Session, type SuiteSource, withSuite } from "../../engine/session.ts";
import type { Summary } from "../../results/summary.ts";
import type { RunJournal } from "../../store/run-journal.ts";
import { withRun } from "../../store/store.ts";

/**
 * Scores a run's stored answers again, as a new run, without calling the target. The scorers, gates and expected
 * values are those of `suite`, by default the run's own suite as it stands today.
 */
export function rescore(run: string, suite?: SuiteSource, given: CallOptions = {}): Promise<Summary> {
  return withRun(run, given, (earlier) => {
    const { plan } = earlier.info;
    const source = suite ?? plan.source;
    if (source === undefined) throw invalid("this run's suite was not a file", { fix: "pass the suite to score with" });
    // Another suite brings its own judges, but a case file named on the command line is still the run's.
    const overrides = suite === undefined ? plan.overrides : { cases: plan.overrides.cases };
    const options = { ...inherited({ ...plan, overrides }, given), model: undefined, modelUrl: undefined };
    return withSuite(source, options, "score", async (session) => {
      const journal = await copyAnswers(earlier, session, options);
      try {
        return await executeRun(journal, session, options);
      } finally {
        journal.close();
      }
    });
  });
}

function copyAnswers(earlier: RunReader, session: Session, options: CallOptions): Promise<RunJournal> {
  const { id, plan } = earlier.info;
  const positions = new Map<string, number>();
  for (const entry of earlier.entries()) positions.set(entry.case.id, entry.position);
  const { notify } = session.suite.resources;

  return createRun(options, async (draft) => {
    const fresh: string[] = [];
    const findings = await readVerified(session, undefined, (runCase) => {
      const position = positions.get(runCase.case.id);
      if (position === undefined) return void fresh.push(runCase.case.id);
      positions.delete(runCase.case.id);
      draft.addCase(runCase);
      for (const answer of storedAnswers(earlier, position, runCase)) {
        draft.addStep(runCase.position, concealAgain(answer, session.suite.secrets));
      }
    });
    await checkBudget(session, options);
    if (positions.size === earlier.info.cases) {
      throw invalid(`none of the cases of run ${id} is in this suite`, { fix: "answers are matched to cases by id" });
    }
    if (positions.size > 0) notify(`left out, as no longer in the suite: ${some([...positions.keys()])}`);
    if (fresh.length > 0 && Object.keys(plan.selection).length === 0) {
      notify(`left out, as the run has no answer for them: ${count(fresh.length, "new case")} (${some(fresh)})`);
    }
    return { plan: { ...planOf(session, options, findings, plan.target), rescored: id } };
  });
}

/** An answer keeps the time it took, which is still its latency, but not its cost, which this run did not pay. */
function* storedAnswers(earlier: RunReader, position: number, runCase: RunCase): Generator<StepResult> {
  const { id, plan } = earlier.info;
  const entry = earlier.entry(position);
  const last = Math.max(plan.repeats, ...(entry?.steps ?? []).map(({ repeat }) => repeat));
  const isOpen = marksIn(questionOf(runCase.case, plan.target.fields)) === 0;
  // A key that is set on one day and not on the other changes how the same case is stored.
  const isSameCase = entry?.hash === runCase.hash;
  const hidesTheSame = isOpen || isSameCase || hashOf([entry?.seals]) === hashOf([runCase.seals]);
  for (let repeat = 1; entry && repeat <= last; repeat++) {
    const key = answerKey(plan.target, runCase.case, repeat);
    const step = latestStep(entry, plan.target, repeat);
    if (
      step &&
      (step.key === key ? hidesTheSame : isSameCase && step.key === answerKey(plan.target, entry.case, repeat))
    ) {
      yield { step: { ...step, key, reused: step.answer && true, usage: undefined }, detail: earlier.detail(step) };
    } else {
      const error = step
        ? `the question has changed since run ${id} answered it`
        : `run ${id} stopped before this answer`;
      yield { step: { repeat, part: plan.target.hash, key, error, seconds: null }, detail: { spans: [] } };
    }
  }
}
