import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { answerKey, scoreKey } from "../../core/plan.ts";
import type { Entry, Plan, RunInfo, RunReader, StepResult } from "../../core/run.ts";
import { some } from "../../core/wording.ts";
import { createRun } from "../../engine/begin.ts";
import type { StoreOptions } from "../../engine/options.ts";
import { summing } from "../../engine/sum-up.ts";
import { type Summary, summarise } from "../../results/summary.ts";
import { differentCases, type Shards, withShards } from "./shards.ts";

/**
 * Joins all the shards of a run into a new run, and decides its gates. Each is named by its id or its file, or by a
 * folder that holds it. It calls nothing and needs no suite; what an unfinished shard lacks is left to a resume.
 */
export function merge(runs: readonly string[], options: StoreOptions = {}): Promise<Summary> {
  return withShards(runs, options, async (shards) => {
    const info = joinInfo(shards);
    const run = await createRun(options, async (draft) => {
      const ids = new Set<string>();
      for (const [shard, entry] of dealtBack(shards)) {
        const { steps: _, ...runCase } = entry;
        if (ids.has(entry.case.id)) throw differentCases(shards[0], shard);
        ids.add(entry.case.id);
        draft.addCase(runCase);
        for (const result of stepsUnder(info.plan, shard, entry)) draft.addStep(entry.position, result);
      }
      return info;
    });
    try {
      return summing(run).finish();
    } finally {
      run.close();
    }
  });
}

/** The preset or file that the shards were run from, if this machine has it in the same place. */
export function suiteOfShards(runs: readonly string[], options: StoreOptions): Promise<string | undefined> {
  return withShards(runs, options, async (shards) =>
    shards.map(({ info }) => info.plan.source).find((source) => source && (!isAbsolute(source) || existsSync(source))),
  );
}

function joinInfo(shards: Shards): Pick<RunInfo, "plan" | "parts" | "notices" | "seconds" | "stopped"> {
  const infos = shards.map(({ info }) => info);
  const { plan } = shards[0].info;
  const { shard: _, ...selection } = plan.selection;
  const unfinished = shards.flatMap((shard, index) => {
    const { stopped } = summarise(shard);
    return stopped ? [`shard ${index + 1}/${shards.length} is unfinished (${stopped})`] : [];
  });
  return {
    plan: { ...plan, selection, strict: true },
    parts: [...new Set(infos.flatMap(({ parts }) => parts))].sort(),
    notices: [...new Set(infos.flatMap(({ notices }) => notices))],
    // Shards run side by side.
    seconds: Math.max(...infos.map(({ seconds }) => seconds)),
    stopped: some(unfinished) || undefined,
  };
}

/** Shards were dealt the cases in turn, so taking one from each in turn gives them back in order. */
function* dealtBack(shards: Shards): Generator<[Shards[number], Entry]> {
  const hands = shards.map((shard) => ({ shard, entries: shard.entries()[Symbol.iterator]() }));
  let position = 0;
  let exhausted = false;
  while (!exhausted) {
    for (const { shard, entries } of hands) {
      const next = entries.next();
      exhausted ||= Boolean(next.done);
      if (next.done) continue;
      if (next.value.position <= position) throw differentCases(shards[0], shard);
      position = next.value.position;
      yield [shard, next.value];
    }
  }
  for (const { shard, entries } of hands) if (!entries.next().done) throw differentCases(shards[0], shard);
}

/** A shard whose models stood at other addresses knows its parts and steps by other hashes than the merged run does. */
function* stepsUnder({ target, scorers }: Plan, shard: RunReader, entry: Entry): Generator<StepResult> {
  const own = shard.info.plan;
  const answers = new Map<number, string>();
  for (const step of entry.steps) {
    const { repeat, part } = step;
    if (step.answer) answers.set(repeat, step.answer.hash);
    const name = own.scorers.find(({ hash }) => hash === part)?.name;
    const scorer = scorers.find((planned) => planned.name === name);
    const renamed = scorer
      ? { part: scorer.hash, key: scoreKey(scorer, target, entry, String(answers.get(repeat)), repeat) }
      : part === own.target.hash && { part: target.hash, key: answerKey(target, entry.case, repeat) };
    yield { step: { ...step, ...renamed }, detail: shard.detail(step) };
  }
}
