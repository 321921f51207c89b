import { isSettled, latestStep, type Step } from "../core/run.ts";
import { whySealed } from "../core/sealed.ts";
import { hidden } from "../core/secrets.ts";
import type { RunJournal } from "../store/run-journal.ts";

/** Steps are never deleted, so one that no longer holds is followed by an error, which a resume tries again. */
export function withdraw(run: RunJournal, position: number, { repeat, part, key }: Step, error: string): void {
  run.append(position, { step: { repeat, part, key, error, seconds: null }, detail: { spans: [] } });
}

const unsealed = `
  select json_group_array(json_array(position, id)) from steps join details on step = id
  where instr(details.data ->> '$.answer.text', ?) and details.data -> '$.seals' is null`;

/**
 * Version 0.1 scored answers with their secrets hidden, so one that gave a key away passed the check that forbids it.
 * Such a pass becomes an error, and a failure stays.
 */
export function withdrawMaskedPasses(run: RunJournal): void {
  for (const [position, id] of run.read<[number, number][]>(unsealed, hidden) ?? []) {
    const entry = run.entry(position);
    const answered = entry?.steps.find((step) => step.id === id);
    if (!entry || !answered) continue;
    for (const scorer of run.info.plan.scorers) {
      const step = latestStep(entry, scorer, answered.repeat);
      const forbids = scorer.kind === "checks" ? entry.case.must_not_include.length > 0 : scorer.identity.forbid;
      if (!forbids || !step || !isSettled(step)) continue;
      if (Object.values(step.scores ?? {}).some((one) => one.status === "ok" && one.value.pass === false)) continue;
      withdraw(run, position, step, whySealed("answer", undefined));
    }
  }
}
