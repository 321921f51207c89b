import { bareme, jsonLines, write } from "./command.ts";

/** A scorer that reads its score off the start of the answer, and fails on any other answer. */
export const readOff = (options = {}) => ({ module: { file: "read-off.mjs", name: "quality", ...options } });

/**
 * Runs recorded answers in `cwd` and gives the run's id. A row is a case with its `answer`; without one, the step
 * fails. Ids are `c1` and so on unless given.
 */
export async function recordedRun(cwd, name, rows, scorers) {
  const numbered = rows.map((row, index) => ({ id: `c${index + 1}`, ...row }));
  write(cwd, {
    "read-off.mjs": "export default (_, { text }) => ({ score: Number.parseFloat(text), reason: 'it says ' + text });",
    "suite.json": { cases: "cases.jsonl", target: { recorded: `${name}.jsonl` }, scorers },
    "cases.jsonl": jsonLines(numbered.map(({ answer, ...rest }) => ({ input: `Question ${rest.id}?`, ...rest }))),
    [`${name}.jsonl`]: jsonLines(numbered.flatMap(({ id, answer }) => (answer === undefined ? [] : { id, answer }))),
  });
  const result = await bareme(cwd, ["run", "suite.json", "--json"]);
  if (result.code === 2) throw new Error(result.stderr);
  return result.json().run;
}

export const scoring = (scores) => scores.map((score) => ({ answer: String(score) }));
