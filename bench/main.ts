import { existsSync } from "node:fs";
import { availableParallelism, cpus, totalmem } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../src/core/errors.ts";
import { Bench, type Finding, type Workload } from "./bench.ts";
import { commandIn, type Sample } from "./measure.ts";
import { ensureIsolated } from "./promptfoo.ts";
import { workloads } from "./workloads.ts";

const usage = `Usage: npm run bench -- [WORKLOAD... | all] [--runs N] [--promptfoo PATH] [--against DIR]

${workloads.map(({ name, title, long }) => `  ${name.padEnd(10)}${long ? "*" : " "} ${title}`).join("\n")}

* only when named, or with "all"

--promptfoo is the path of its command. --against is another checkout of Barème, built.`;

function chosen(names: readonly string[]): readonly Workload[] {
  const unknown = names.find((name) => name !== "all" && !workloads.some((workload) => workload.name === name));
  if (unknown !== undefined) throw new Error(`There is no workload "${unknown}".\n\n${usage}`);
  if (names.length === 0) return workloads.filter(({ long }) => !long);
  return workloads.filter(({ name }) => names.includes(name) || names.includes("all"));
}

function show(name: string, { wall, cpu, memory }: Sample): void {
  const cell = (value: number, digits: number): string => value.toFixed(digits).padStart(8);
  console.log(`  ${name.padEnd(14)}${cell(wall, 3)} s wall${cell(cpu, 3)} s CPU${cell(memory, 0)} MB`);
}

function verdictOn(finding: Finding): string {
  const { what, value, unit } = finding;
  const [met, bound] =
    "atMost" in finding
      ? [value <= finding.atMost, `at most ${finding.atMost}`]
      : [value >= finding.atLeast, `at least ${finding.atLeast}`];
  return `  ${met ? "met   " : "MISSED"}  ${what}: ${Number(value.toPrecision(4))}${unit} (${bound}${unit})`;
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      runs: { type: "string", default: "3" },
      promptfoo: { type: "string" },
      against: { type: "string" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(usage);
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a whole number from 1.");
  if (values.promptfoo) ensureIsolated();
  if (values.against && !existsSync(commandIn(values.against)))
    throw new Error(`--against: there is no ${commandIn(values.against)}. Run "npm run bundle" in that checkout.`);
  const wanted = chosen(positionals);

  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${(totalmem() / 2 ** 30).toFixed(0)} GB`;
  console.log(`Node ${process.version} on ${process.platform}, ${machine}. Medians of ${values.runs}, taken in turn.`);
  const bench = new Bench({
    runs: Number(values.runs),
    promptfoo: values.promptfoo && resolve(values.promptfoo),
    against: values.against && resolve(values.against),
    show,
  });
  process.on("exit", () => bench.close()).on("SIGINT", () => process.exit(130));
  for (const { name, title, measure } of wanted) {
    console.log(`\n${name}: ${title}`);
    for (const finding of await measure(bench).catch(failed)) console.log(verdictOn(finding));
  }
}

/** A missed target is a figure, but a measurement that went wrong is a failure. */
function failed(error: unknown): Finding[] {
  console.error(messageOf(error));
  process.exitCode = 1;
  return [];
}

await main().catch(failed);
process.exit();
