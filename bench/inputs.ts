import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify as csv } from "csv-stringify/sync";
import { stringify as yaml } from "yaml";
import type { Contender, Workload } from "./bench.ts";
import { bareme, ensure, start } from "./measure.ts";

type Files = Readonly<Record<string, () => string>>;

const sentence = "Le salarié a droit à 25 jours de congés payés par an, posés auprès de son équipe. ";

const casesOf = (size: number): object[] =>
  Array.from({ length: size }, (_, index) => ({
    id: `case-${index}`,
    question: `Question ${index} : ${sentence.repeat(11)}`,
    must_include: "25 jours",
  }));

const jsonLines = (rows: readonly object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** Each level names the one before nine times. */
const aliases = (): string =>
  Array.from({ length: 12 }, (_, level) => `- &a${level} [${Array(9).fill(level ? `*a${level - 1}` : "x")}]\n`).join(
    "",
  );

export const inputs: Workload = {
  name: "inputs",
  title: "Large files of French cases of 1 kB, files past a limit, and one very long answer",
  long: true,
  async measure(bench) {
    let folders = 0;
    /** A suite of these files, the first of which holds its cases, and whose target gives an answer of `length`. */
    function on(command: string, code: number, files: Files, length = 100): Contender {
      const folder = join(bench.folder, `inputs-${folders++}`);
      const answer = `${JSON.stringify(sentence)}.repeat(${Math.ceil(length / sentence.length)})`;
      const suite = {
        cases: Object.keys(files)[0],
        target: { module: "./target.mjs" },
        gates: [{ metric: "pass", min: 1 }],
      };
      mkdirSync(folder);
      writeFileSync(join(folder, "target.mjs"), `export default () => ${answer};`);
      writeFileSync(join(folder, "suite.json"), JSON.stringify(suite));
      for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text());
      return async () => {
        const ended = await start(folder, bareme(command, "suite.json", "--json"), {}, code).ended;
        ensure("the format of what was printed", JSON.parse(ended.stdout).format, 1);
        return ended;
      };
    }
    const one = { "cases.jsonl": () => jsonLines(casesOf(1)) };
    await bench.inTurn({
      "200,000 jsonl": on("verify", 0, { "cases.jsonl": () => jsonLines(casesOf(200_000)) }),
      "200,000 csv": on("verify", 0, { "cases.csv": () => csv(casesOf(200_000), { header: true }) }),
      "26,700 json": on("verify", 0, { "cases.json": () => JSON.stringify(casesOf(26_700)) }),
      "26,700 yaml": on("verify", 0, {
        "cases.yaml": () => yaml(casesOf(26_700), { defaultStringType: "QUOTE_DOUBLE" }),
      }),
      aliases: on("verify", 2, { "cases.yaml": aliases }),
      brackets: on("verify", 2, { "cases.json": () => "[".repeat(3e6) }),
      "100 MB line": on("verify", 2, { "cases.jsonl": () => jsonLines([{ question: "x".repeat(1e8) }]) }),
      "run 10 MB": on("run", 0, one, 1e7),
      "prove 1 MB": on("prove", 0, one, 1e6),
    });
    return [];
  },
};
