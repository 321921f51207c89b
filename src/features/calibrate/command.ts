import { Option } from "commander";
import { invalid } from "../../core/errors.ts";
import { count, grouped } from "../../core/wording.ts";
import { commandLine } from "../../io/shell.ts";
import { type JsonFlag, repeated, runHelp, wholeNumber, withFlags } from "../flags.ts";
import type { Register } from "../terminal.ts";
import type { LabelSheet, SampleOptions } from "./calibrate.ts";

interface CalibrateFlags extends SampleOptions, JsonFlag {
  readonly labels?: readonly string[];
  readonly sample?: number;
  readonly out?: string;
}

export const calibrate: Register = (program, terminal) =>
  withFlags(
    program
      .command("calibrate")
      .description("compare a judge with people's labels, or write a sheet for them to fill in")
      .argument("<run>", runHelp)
      .addOption(
        new Option("--labels <file>", "people's labels, rows of id and score; may be repeated")
          .argParser(repeated)
          .conflicts(["sample", "out", "seed"]),
      )
      .option("--metric <name>", "the metric that people graded (default: the run's only judge)")
      .option("--sample <n>", "write a blind sheet of this many answers, drawn at random", wholeNumber)
      .option("--out <file>", "the sheet to write, .csv or .xlsx")
      .option("--seed <text>", "draw another sample than the run's usual one"),
    ["store", "json"],
    "bareme calibrate latest --sample 50 --out labels.xlsx",
    "bareme calibrate latest --labels labels.xlsx",
  ).action(async (run: string, flags: CalibrateFlags) => {
    const [api, { drawCalibration }, { inert }] = await Promise.all([
      import("./calibrate.ts"),
      import("./render.ts"),
      import("../../report/screen.ts"),
    ]);
    const { labels, sample, out, json } = flags;
    if (sample !== undefined && out !== undefined) {
      const sheet = await api.writeLabelSheet(run, sample, out, flags);
      return terminal.present(sheet, json, () =>
        inert(describeSheet(sheet, run === "latest" ? sheet.run : run, flags)),
      );
    }
    if (labels === undefined) {
      throw invalid("calibrate needs --labels FILE, or else both --sample N and --out FILE", {
        fix: "begin with a sheet to fill in: --sample 50 --out labels.xlsx",
      });
    }
    const { result } = await terminal.withProgress(({ onEvent }) => api.calibrate(run, labels, { ...flags, onEvent }));
    const kept = result.written && `\nWrote ${result.written}. Commit it: baseline, audit and minAgreement read it.\n`;
    await terminal.present(result, json, (_, screen) => drawCalibration(result, screen) + inert(kept ?? ""));
  });

function describeSheet(
  { file, rows, available, choices }: LabelSheet,
  run: string,
  { metric, store }: CalibrateFlags,
): string {
  const drawn = rows < available ? `${grouped(rows)} of ${count(available, "answer")}` : `all ${count(rows, "answer")}`;
  return (
    `Wrote ${file}: ${drawn}, in random order and without the judge's scores.\n` +
    `Fill in the column "score"${choices ? ` with ${choices}` : ""}, from the top and skipping none. Then:\n` +
    `  ${commandLine(["calibrate", run], { labels: file, metric, store })}\n`
  );
}
