import { Option } from "commander";
import { commandLine } from "../../io/shell.ts";
import type { ReportFormat } from "../../report/formats.ts";
import { inert } from "../../report/screen.ts";
import { callFlags, runHelp, withFlags } from "../flags.ts";
import { chosenFormat, formatOption, type OutputFlags, printAll, tellWritten } from "../report-output.ts";
import type { Register, Terminal } from "../terminal.ts";
import type { CompareOptions } from "./compare.ts";
import { printableUrl } from "./obstacle.ts";
import type { CompareResult } from "./report-document.ts";

type CompareFlags = CompareOptions & OutputFlags;

export const compare: Register = (program, terminal) =>
  withFlags(
    program
      .command("compare")
      .description("compare two runs case by case, or rank several runs or an experiment's variants")
      .argument("<a>", `${runHelp}; alone, an experiment's id or one of its runs`)
      .argument("[b]", "the run to compare with it")
      .argument("[more...]", "more runs, for a leaderboard")
      .option("--metric <name>", "the metric of the verdict or the ranking (default: pass, or the first that grades)")
      .addOption(
        new Option("--language <code>", "of the judge's prompt (default: the questions')").choices(["en", "fr", "ja"]),
      )
      .option("--resume", "with --judge, continue where it stopped and try its failed pairs again")
      .addOption(formatOption())
      .option("--out <file>", "the report to write; without it, text goes to standard output"),
    ["judge", "judgeUrl", ...callFlags, "store", "json"],
    "bareme compare 20270104-093000-a1b2 latest",
    "bareme compare 20270104-093000-a1b2 latest --judge openai:gpt-4.1-2025-04-14",
    "bareme compare 20270104-093000-a1b2-matrix --out experiment.html",
  ).action(async (a: string, b: string | undefined, more: string[], flags: CompareFlags) => {
    const format = chosenFormat(flags);
    const show = (result: CompareResult): Promise<void> => deliver(result, format, flags, terminal);
    const [api, { withWritable }] = await Promise.all([import("./compare.ts"), import("../../io/writable.ts")]);
    const runs = [a, b ?? [], more].flat();
    await withWritable(flags.out === undefined ? [] : [flags.out], async () => {
      if (b === undefined || !api.areTwoRuns(runs)) return show(await api.leaderboard(runs, flags));

      const { result, interrupted } = await terminal.withProgress((monitor) =>
        api.compare(a, b, { ...flags, ...monitor }),
      );
      const { pairs } = result;
      const cutShort = interrupted && pairs?.stopped !== undefined;
      if (flags.json || !cutShort) await show(result);
      if (pairs === undefined || pairs.errors + pairs.pending === 0) return;
      const resume = resumeCommand(
        runs.map((run, index) => (run === "latest" ? result[index ? "b" : "a"].run : run)),
        flags,
      );
      const why = pairs.stopped ? `Stopped: ${pairs.stopped}. To resume` : "To try the failed pairs again";
      terminal.tell(inert(`${why}: ${resume}\n`));
      terminal.setExit(cutShort ? "interrupted" : "inconclusive");
    });
  });

async function deliver(
  result: CompareResult,
  format: ReportFormat | undefined,
  flags: CompareFlags,
  terminal: Terminal,
): Promise<void> {
  const { out } = flags;
  if (format === undefined || (flags.json && out === undefined)) {
    if ("leaderboard" in result)
      return terminal.present(result, flags.json, (await import("./render-leaderboard.ts")).drawLeaderboard);
    return terminal.present(result, flags.json, (await import("./render.ts")).drawComparison);
  }
  const [{ renderCompared }, { writeAtomically }] = await Promise.all([
    import("./reports.ts"),
    import("../../io/write.ts"),
  ]);
  const content = await renderCompared(format, result, (message) => terminal.tell(`${inert(message)}\n`));
  if (out === undefined) return printAll(content, terminal);
  await writeAtomically(out, content);
  await tellWritten(out, flags, terminal);
}

function resumeCommand(runs: readonly string[], flags: CompareFlags): string {
  const { judge, judgeUrl, language, metric, store, concurrency, timeout, outage, cache, budget } = flags;
  const address = printableUrl(judgeUrl);
  const kept = { judge, "judge-url": address, language, metric, store, concurrency, timeout, outage, cache, budget };
  return `${commandLine(["compare", ...runs], { ...kept, format: flags.format, out: flags.out })} --resume`;
}
