import { appendFileSync, existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { Writable } from "node:stream";
import { messageOf } from "../core/errors.ts";
import type { JsonFlag } from "../features/flags.ts";
import type { MatrixSummary } from "../features/run/index.ts";
import type { Summary } from "../features/runs/index.ts";
import { annotations, fitted, jobSummary, mostSummaryBytes } from "../report/github.ts";
import type { Output } from "./output.ts";

/** Under GitHub Actions: annotates a run's failed cases, and appends its job summary. */
export async function reportToGitHub(
  output: Output,
  summary: Summary | MatrixSummary,
  { json }: JsonFlag,
): Promise<void> {
  const { GITHUB_WORKSPACE, GITHUB_STEP_SUMMARY } = output.process.env;
  const runs = "variants" in summary ? summary.variants : [summary];
  const commands = runs.map((run) => annotations(run, (file) => within(GITHUB_WORKSPACE || ".", file))).join("");
  // The runner reads commands on both streams. These are meant as such, and so go round `guardLog`.
  if (json) Writable.prototype.write.call(output.process.stderr, commands, "utf8");
  else await output.print(commands);

  if (!GITHUB_STEP_SUMMARY) return;
  try {
    const used = statSync(GITHUB_STEP_SUMMARY, { throwIfNoEntry: false })?.size ?? 0;
    const gap = used > 0 ? "\n" : "";
    const room = mostSummaryBytes - used - gap.length;
    const text =
      "variants" in summary
        ? fitted((await import("../features/compare/index.ts")).compareMarkdown(summary), room)
        : jobSummary(summary, room);
    if (text) appendFileSync(GITHUB_STEP_SUMMARY, gap + text);
  } catch (error) {
    output.tell(`note: the job summary could not be written: ${messageOf(error)}\n`);
  }
}

/** A file's path in the repository. A dataset, or a file elsewhere, has none. */
function within(workspace: string, file: string): string | undefined {
  if (!existsSync(workspace) || !existsSync(file)) return undefined;
  const path = relative(realpathSync(workspace), realpathSync(file));
  return isAbsolute(path) || path.split(sep)[0] === ".." ? undefined : path.replaceAll(sep, "/");
}
