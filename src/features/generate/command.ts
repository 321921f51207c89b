import { InvalidArgumentError } from "commander";
import { commandLine } from "../../io/shell.ts";
import { type JsonFlag, suiteHelp, wholeNumber, withFlags } from "../flags.ts";
import type { Register } from "../terminal.ts";
import type { GenerateOptions, Generation } from "./generate.ts";

function seed(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

export const generate: Register = (program, terminal) =>
  withFlags(
    program
      .command("generate")
      .description("draft cases from a suite's documents or personas, for a person to review")
      .argument("<suite>", suiteHelp)
      .option("--out <file>", "where the cases go: .jsonl, .json, .yaml, .csv or .xlsx")
      .option("--count <n>", "how many cases the file should hold (default: verify.counts, or 30)", wholeNumber)
      .option("--model <provider:model>", "draft with this model")
      .option("--corpus <dir>", "use these documents instead of the suite's")
      .option("--seed <n>", "the seed that chooses passages and personas (default: 1)", seed)
      .option("--append", "keep the file's cases, and add only what the counts still lack")
      .option("--force", "replace the file if it exists")
      .option("--resume [run]", "continue this drafting run, or the suite's latest"),
    ["modelUrl", "concurrency", "timeout", "outage", "budget", "store", "json"],
    "bareme generate suite.yaml --count 30 --model openai:NAME --out golden.xlsx",
    "bareme generate suite.yaml --count 400 --model mistral:NAME --corpus documents --out golden.csv --append",
  ).action(async (suite: string, flags: GenerateOptions & JsonFlag) => {
    const [{ generate }, { drawGeneration }, { inert }] = await Promise.all([
      import("./generate.ts"),
      import("./render.ts"),
      import("../../report/screen.ts"),
    ]);
    const { result, interrupted } = await terminal.withProgress(
      (monitor) => generate(suite, { ...flags, ...monitor }),
      "drafts",
    );
    await terminal.present(result, flags.json, drawGeneration);
    if (result.status !== "passed") terminal.tell(`${inert(nextStep(suite, result, flags))}\n`);
    terminal.setExit(interrupted && result.stopped ? "interrupted" : result.status);
  });

function nextStep(suite: string, { run, stopped, errors }: Generation, flags: GenerateOptions): string {
  if (!stopped && errors === 0) return "To try again for the rest, add --append with another --seed or --model.";
  const { store, concurrency, timeout, outage, budget } = flags;
  return `To resume: ${commandLine(["generate", suite], { resume: run, store, concurrency, timeout, outage, budget })}`;
}
