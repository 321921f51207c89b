import { existsSync } from "node:fs";
import { join } from "node:path";
import { meanOf } from "../src/results/statistics.ts";
import * as simulation from "./coverage-simulation.ts";

const { cover, judges, labelCounts, passOrFail, passRates, promised } = simulation;
const trials = 2000;
const hannaFile = join(process.env.BAREME_DATA ?? "", "hanna", "scores.jsonl");
const hasHanna = existsSync(hannaFile);

/** A row of several populations gives their lowest coverage and their mean width. */
const rows: [name: string, populations: simulation.Population[]][] = [
  ...Object.entries(judges).map(([name, judge]): (typeof rows)[number] => [
    name,
    passRates.map((rate) => passOrFail(rate, judge)),
  ]),
  ["Right on 90%, 200 cases", passRates.map((rate) => passOrFail(rate, judges["Right on 90%"], 200))],
  ["1 to 5, mostly fives", [simulation.mostlyFives]],
  ...Object.entries(hasHanna ? simulation.hanna(hannaFile) : {}).map(([name, one]): (typeof rows)[number] => [
    name,
    [one],
  ]),
];

const head = [
  "Judge",
  ...labelCounts.map((labels) => `Covers, ${labels}`),
  ...labelCounts.map((labels) => `Width, ${labels}`),
];
console.log(`| ${head.join(" | ")} |\n|---|${"--:|".repeat(head.length - 1)}`);
for (const [name, populations] of rows) {
  const results = populations.map((population, index) => cover(population, trials, index + 1));
  const columns = labelCounts.map((_, index) => results.flatMap((result) => result[index] ?? []));
  const lowest = columns.map((column) => Math.min(...column.map(({ covered }) => covered)));
  const widths = columns.map((column) => meanOf(column.map(({ width }) => width)));
  const cells = [...lowest.map((share) => `${(share * 100).toFixed(1)}%`), ...widths.map((width) => width.toFixed(2))];
  console.log(`| ${name} | ${cells.join(" | ")} |`);
  if (lowest.some((share) => share < promised)) process.exitCode = 1;
}
if (!hasHanna) console.error("HANNA was left out: set BAREME_DATA to a folder that holds hanna/scores.jsonl");
