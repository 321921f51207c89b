import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { banner } from "../../src/report/charts/chart.ts";
import { pngBytes } from "../../src/report/writers/png.ts";
import { bareme, launch } from "../support/command.ts";
import { hostileTexts } from "../support/hostile.ts";
import { recordedSuite } from "../support/judge.ts";

const hasOffice = spawnSync("soffice", ["--version"]).status === 0;
const hasJapanese = spawnSync("fc-list", [":lang=ja"]).stdout?.length > 0;
if (!hasOffice) process.stderr.write('Skipped "LibreOffice": put soffice on the PATH\n');
if (!hasJapanese) process.stderr.write('Skipped "Japanese labels": install a Japanese font\n');

/** What LibreOffice shows on opening a report: the sheet at a position, saved as UTF-8 CSV. */
async function shownByOffice(cwd, file, sheet, name, ...options) {
  const filter = `csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,${sheet}`;
  const profile = `-env:UserInstallation=${pathToFileURL(join(cwd, "profile"))}`;
  const args = [profile, "--headless", ...options, "--convert-to", filter, "--outdir", "shown", file];
  await launch("soffice", args, { cwd }).ended;
  return parse(readFileSync(join(cwd, "shown", `r-${name}.csv`)), { columns: true });
}

test.runIf(hasOffice)("LibreOffice opens the workbook and the CSV, and computes nothing in them", async () => {
  const rows = hostileTexts.map((answer) => ({ answer, must_include: ["bold"] }));
  const cwd = recordedSuite(rows, ["checks"]);
  await bareme(cwd, ["run", "suite.json", "--report", "r.xlsx", "--report", "r.csv"]);
  const printable = (texts) => texts.filter((_, at) => !/[^\P{Cc}\n]|\p{Cs}/u.test(hostileTexts[at]));

  const cases = await shownByOffice(cwd, "r.xlsx", 3, "Cases");
  expect(printable(cases.map(({ answer }) => answer))).toEqual(printable(hostileTexts));
  expect((await shownByOffice(cwd, "r.xlsx", 1, "Summary"))[0]).toMatchObject({ metric: "pass", mean: "0.071" });

  const lines = await shownByOffice(cwd, "r.csv", 1, "r", "--infilter=Text - txt - csv (StarCalc):44,34,76");
  expect(lines[0].answer).toBe("'=1+1");
  expect(printable(lines.map(({ answer }) => answer.replace(/^'/, "")))).toEqual(printable(hostileTexts));
});

test.runIf(hasJapanese)("Japanese labels are drawn with a font of the system", async () => {
  const notices = [];
  const [one, other] = ["質問", "回答"].map((title) => pngBytes([banner({ title }, "")], (text) => notices.push(text)));
  expect(notices).toEqual([]);
  // Boxes for missing glyphs would be the same in both.
  expect(Buffer.compare(one, other)).not.toBe(0);
});
