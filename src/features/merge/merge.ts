import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Entry, RunInfo } from "../../core/run.ts";
import { some } from "../../core/wording.ts";
import { deriveRun } from "../../engine/derive.ts";
import type { CallOptions, StoreOptions } from "../../engine/options.ts";
import type { SuiteSource } from "../../engine/session.ts";
import { keepSummary, summarise } from "../../gates/summarise.ts";
import type { Summary } from "../../results/summary.ts";
import { locateSuite } from "../../suite/document.ts";
import { run } from "../run/index.ts";
import { differentCases, type Shards, withShards } from "./shards.ts";
import { unendedCallsOf } from "./unended-calls.ts";

export interface MergeOptions extends CallOptions {
  /** The suite with which to ask for whatever the gates still lack. */
  readonly suite?: SuiteSource;
}

/**
 * Joins all the shards of a run into a new run, and decides its gates. Each is named by its id or its file, or by a
 * folder that holds it. Without `suite` it calls nothing, and leaves what is lacking to a resume.
 */
export async function merge(runs: readonly string[], { suite, ...options }: MergeOptions = {}): Promise<Summary> {
  // The suite is seldom needed, so a wrong name would otherwise be found only on the day that it is.
  if (suite !== undefined) locateSuite(suite);
  const summary = await withShards(runs, options, (shards) => join(shards, options));
  if (suite === undefined || summary.stopped === undefined) return summary;
  return run(suite, { ...options, resume: summary.run });
}

async function join(shards: Shards, options: StoreOptions): Promise<Summary> {
  const info = joinInfo(shards);
  const ids = new Set<string>();
  const merged = await deriveRun(options, {
    parts: info.plan,
    async fill(add) {
      for (const [shard, entry] of dealtBack(shards)) {
        if (ids.has(entry.case.id)) throw differentCases(shards[0], shard);
        ids.add(entry.case.id);
        // A shard whose models stood at other addresses knows its parts by other hashes.
        add(
          entry,
          entry.steps.map((step) => ({ step, detail: shard.detail(step) })),
          shard.info.plan,
        );
      }
      return info;
    },
  });
  try {
    for (const shard of shards) for (const call of unendedCallsOf(shard, info.plan)) merged.appendCall(call);
    await merged.stored();
    return keepSummary(merged);
  } finally {
    merged.close();
  }
}

/** The preset or file that the shards were run from, if this machine has it in the same place. */
export function suiteOfShards(runs: readonly string[], options: StoreOptions): Promise<string | undefined> {
  return withShards(runs, options, async (shards) =>
    shards.map(({ info }) => info.plan.source).find((source) => source && (!isAbsolute(source) || existsSync(source))),
  );
}

function joinInfo(shards: Shards): Pick<RunInfo, "plan" | "parts" | "notices" | "seconds" | "stopped" | "earlier"> {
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
    earlier: infos.flatMap(({ earlier = [] }) => earlier),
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
