import { InvalidInput, invalid, type Problem } from "../core/errors.ts";
import { isObject, type Json } from "../core/json.ts";
import type { Plan, RunInfo, RunReader } from "../core/run.ts";
import { metricsFor } from "../core/scorer.ts";
import { hidden } from "../core/secrets.ts";
import { count, some } from "../core/wording.ts";
import { selector } from "../engine/plan.ts";
import { readHashes } from "../store/columns.ts";
import { RunJournal } from "../store/run-journal.ts";
import { Store } from "../store/store.ts";
import { locateSuite } from "../suite/document.ts";
import { checkBudget, planOf } from "./begin.ts";
import type { RunOptions } from "./options.ts";
import { readVerified, type Session, type SuiteSource } from "./session.ts";

/** Claims the run that `resume` names, or the suite's latest. */
export function claimRun(source: SuiteSource, { resume, store }: RunOptions): RunJournal {
  const runs = new Store(store);
  if (typeof resume === "string") return RunJournal.reopen(runs.find(resume));
  const location = locateSuite(source);
  const name = (typeof source === "object" && source.name) || location.name;
  const isOwn = ({ plan }: RunInfo): boolean =>
    plan.source === location.source && (plan.source !== undefined || plan.suite === name);
  const file = runs.latest(isOwn);
  if (file !== undefined) return RunJournal.reopen(file);
  throw invalid(`there is no run of this suite in ${runs.folder} to resume`, {
    fix: "start one without --resume, or name one: `bareme runs` lists them",
  });
}

/** What a run was begun with holds for its later sittings, unless given again. An address with a key in it was not kept. */
export function inherited<Options extends RunOptions>(
  { overrides, selection, repeats }: Plan,
  options: Options,
): Options {
  const kept = Object.entries(overrides).filter(([, value]) => value && !value.includes(hidden));
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(kept), ...selection, repeats, ...Object.fromEntries(given) } as Options;
}

/** Refuses to mix the answers of two targets or two sets of cases. Changed scorers start afresh on the same answers. */
export async function continueRun(run: RunJournal, session: Session, options: RunOptions): Promise<void> {
  const before = run.info.plan;
  const unmatched = readHashes(run);
  const [added, edited]: [string[], string[]] = [[], []];
  const takes = before.rescored ? ({ id }: { id: string }): boolean => unmatched.has(id) : selector(options);
  const findings = await readVerified(session, options.only, ({ case: testCase, hash }) => {
    if (!takes(testCase)) return;
    const stored = unmatched.get(testCase.id);
    if (stored !== hash) (stored === undefined ? added : edited).push(testCase.id);
    unmatched.delete(testCase.id);
  });
  await checkBudget(session, options);

  const plan = {
    ...planOf(session, options, findings, before.rescored ? before.target : undefined),
    rescored: before.rescored,
  };
  const problems = [
    ...caseChanges(run, { added, edited, removed: [...unmatched.keys()] }),
    // With no answer stored there is nothing to mix, so a mistyped model or address can be corrected.
    ...(plan.target.hash !== before.target.hash && hasAnswer(run) ? [targetChange(run, plan)] : []),
  ];
  if (plan.repeats < before.repeats || (before.rescored && plan.repeats !== before.repeats)) {
    problems.push({
      severity: "error",
      message: `this run has ${count(before.repeats, "repeat")}`,
      fix: "leave out --repeats",
    });
  }
  if (problems.length > 0) throw new InvalidInput(problems);

  const fresh = plan.scorers.filter(({ hash }) => !before.scorers.some((scorer) => scorer.hash === hash));
  for (const { name } of fresh)
    session.suite.resources.notify(`"${name}" has changed since the run began, so it scores every answer again`);
  const sameScorers = fresh.length === 0 && plan.scorers.length === before.scorers.length;
  run.replan(
    { plan, stopped: undefined },
    sameScorers ? undefined : (runCase) => ({ ...runCase, applies: metricsFor(session.suite.scorers, runCase.case) }),
  );
}

function hasAnswer(run: RunReader): boolean {
  for (const { steps } of run.entries()) if (steps.some((step) => step.answer)) return true;
  return false;
}

function caseChanges({ info }: RunReader, changes: Record<string, string[]>): Problem[] {
  const described = Object.entries(changes).flatMap(([change, ids]) =>
    ids.length > 0 ? [`${change} ${some(ids)}`] : [],
  );
  if (described.length === 0) return [];
  const message = `cannot resume ${info.id}: the cases have changed (${described.join("; ")})`;
  return [
    {
      severity: "error",
      message,
      fix: "undo the change, start a new run, or score the stored answers with `bareme rescore`",
    },
  ];
}

function targetChange({ info }: RunReader, { target }: Plan): Problem {
  const before = info.plan.target;
  const changes = differences({ name: before.name, ...before.identity }, { name: target.name, ...target.identity });
  const message = `cannot resume ${info.id}: the target has changed (${changes.join("; ")})`;
  return { severity: "error", message, fix: "undo the change, or start a new run" };
}

/** Where two settings differ, in words. */
export function differences(
  before: Json | undefined,
  after: Json | undefined,
  path = "",
  tell = (was: string, is: string): string => `was ${was} and is now ${is}`,
): string[] {
  if (isObject(before) && isObject(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) => differences(before[key], after[key], path ? `${path}.${key}` : key, tell));
  }
  const [was, is] = [before, after].map((value) => JSON.stringify(value) ?? "not set") as [string, string];
  if (was === is) return [];
  const readable = Math.max(was.length, is.length) <= 120 && !/"[\da-f]{32,}"/.test(was + is);
  return [readable ? `${path} ${tell(was, is)}` : `${path} differs`];
}
