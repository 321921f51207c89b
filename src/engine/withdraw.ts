import { isSettled, latestStep, type Step } from "../core/run.ts";
import { whySealed } from "../core/sealed.ts";
import { hidden } from "../core/secrets.ts";
import type { RunJournal } from "../store/run-journal.ts";
import { isFree } from "./execute.ts";

/** Steps are never deleted, so one that no longer holds is followed by an error, which a resume tries again. */
export function withdraw(run: RunJournal, position: number, { repeat, part, key }: Step, error: string): void {
  run.append(position, { step: { repeat, part, key, error, seconds: null }, detail: { spans: [] } });
}

const unsealed = `
  select json_group_array(id) from steps join details on step = id
  where instr(details.data ->> '$.answer.text', ?) and details.data -> '$.seals' is null`;

/**
 * The scores of version 0.1 that today's rules must give again: those of its code checks, which cost nothing. An answer
 * stored with a secret hidden cannot be scored again, and loses only its pass on a check that forbids something.
 */
export function withdrawFormerScores(run: RunJournal): void {
  const masked = new Set(run.read<number[]>(unsealed, hidden));
  const { target, scorers } = run.info.plan;
  for (const entry of run.entries()) {
    for (const answered of entry.steps.filter(({ part, answer }) => part === target.hash && answer)) {
      for (const scorer of scorers.filter(isFree)) {
        const step = latestStep(entry, scorer, answered.repeat);
        if (!step || !isSettled(step)) continue;
        const forbids = scorer.kind === "checks" ? entry.case.must_not_include.length > 0 : scorer.identity.forbid;
        const fails = Object.values(step.scores ?? {}).some((one) => one.status === "ok" && one.value.pass === false);
        if (!masked.has(answered.id)) withdraw(run, entry.position, step, "it was scored by an earlier version");
        else if (forbids && !fails) withdraw(run, entry.position, step, whySealed("answer", undefined));
      }
    }
  }
}
