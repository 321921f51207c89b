import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bareme, jsonLines, write } from "./command.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./suites.ts";

export const wrongAnswer = { answer: "Something else." };

/** A numbered suite whose target is told, before each command, which cases to answer otherwise than rightly. */
export async function changingSuite({ size = 30, gates = [{ baseline: "baseline.json" }], ...keys } = {}) {
  let others = {};
  const { cwd, suite, target } = await numberedSuite({
    size,
    gates,
    answer(number, repeat, response) {
      const other = others[number] ?? rightAnswer(number);
      return typeof other === "function" ? other(repeat, response) : other;
    },
    ...keys,
  });
  return {
    cwd,
    target,
    answer(next) {
      others = next;
    },
    /** Gives fields to cases, by their number. */
    edit(fields) {
      write(cwd, { "cases.jsonl": jsonLines(numberedCases(size).map((one, at) => ({ ...one, ...fields[at + 1] }))) });
    },
    gate: (next) => write(cwd, { "suite.json": { ...suite, gates: next } }),
    baseline: (...flags) => bareme(cwd, ["baseline", "suite.json", ...flags]),
    run: (...flags) => bareme(cwd, ["run", "suite.json", ...flags]),
    /** A run under GitHub Actions, with each of the outputs that a reviewer sees. */
    async review(...flags) {
      write(cwd, { "job.md": "" });
      const env = { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: "job.md" };
      const reports = ["r.md", "r.xml", "r.json"].flatMap((file) => ["--report", file]);
      const { code, stdout } = await bareme(cwd, ["run", "suite.json", ...reports, ...flags], env);
      const read = (file) => readFileSync(join(cwd, file), "utf8");
      const junit = read("r.xml");
      const tests = (element) =>
        [...junit.matchAll(new RegExp(`<testcase name="(c\\d+)[^>]*>\\s*<${element}`, "g"))].map(([, id]) => id);
      const marked = (level) =>
        [...stdout.matchAll(new RegExp(`^::${level} .*?title=(.*?)::`, "gm"))].map(([, title]) =>
          decodeURIComponent(title),
        );
      return {
        ...{ code, terminal: stdout, markdown: read("r.md"), job: read("job.md"), junit, tests, marked },
        summary: JSON.parse(read("r.json")),
      };
    },
  };
}

export function crash(_, response) {
  response.statusCode = 500;
  return { error: "the index is down" };
}
