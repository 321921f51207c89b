import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { baselineOf } from "../analysis/baseline/measure.ts";
import { overviewOf } from "../analysis/baseline/overview.ts";
import type { Summary } from "../analysis/summary.ts";
import type { RunReader } from "../core/run.ts";
import { withGeneratedPart } from "../files/generated-part.ts";
import { readText } from "../files/text.ts";
import { writeAtomically } from "../files/write.ts";
import { baselineFrame, baselinePage } from "../report/baseline.ts";
import { shownPath } from "../suite/document.ts";
import type { Suite } from "../suite/load.ts";
import { baselineText, checkReplaceable } from "./baseline-file.ts";
import { agreementOf } from "./calibrations.ts";
import type { RunOptions } from "./options.ts";
import { runWith } from "./run.ts";
import type { SuiteSource } from "./session.ts";

export type BaselineOptions = Omit<RunOptions, "only" | "shard">;

/** The summary of a baseline's run. */
export interface BaselineSummary extends Summary {
  /** The baseline file and its page, or nothing when the run had errors or did not finish. */
  readonly written: readonly string[];
}

/** Asks every case three times, or `repeats` times, and writes `baseline.json` and `BASELINE.md` beside the suite. */
export function baseline(source: SuiteSource, options: BaselineOptions = {}): Promise<BaselineSummary> {
  const repeats = options.repeats ?? (options.resume ? undefined : 3);
  return runWith(
    source,
    { ...options, repeats },
    {
      withBaseline: false,
      before: (suite) => checkReplaceable(filesOf(suite).data),
      async after(summary, run, suite) {
        if (summary.stopped || summary.answers.errors > 0) return { ...summary, status: "inconclusive", written: [] };
        return { ...summary, written: await write(summary, run, suite) };
      },
    },
  );
}

/** A preset lives in the package, so its baseline goes to the working folder. */
function filesOf({ gates, folder, isPreset }: Suite): { named: string; data: string; page: string } {
  const named = gates.find((gate) => "baseline" in gate)?.baseline ?? "baseline.json";
  const home = isPreset ? "." : folder;
  return { named, data: shownPath(resolve(home, named)), page: shownPath(join(home, "BASELINE.md")) };
}

async function write(summary: Summary, run: RunReader, suite: Suite): Promise<string[]> {
  const { named, data, page } = filesOf(suite);
  const measured = baselineOf(run, summary);
  const judges = await Promise.all(
    run.info.plan.scorers
      .filter(({ models }) => models.length > 0)
      .map(async (scorer) => ({
        name: scorer.name,
        models: scorer.models,
        agreement: await agreementOf(suite.folder, scorer),
      })),
  );
  const generated = baselinePage(summary, overviewOf(run, summary, measured.metrics), judges, named);
  const existing = existsSync(page) ? await readText(page, suite.resources) : "";
  await writeAtomically(data, baselineText(measured));
  await writeAtomically(page, withGeneratedPart(existing, generated, baselineFrame));
  return [data, page];
}
