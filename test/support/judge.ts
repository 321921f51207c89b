import { folder, jsonLines } from "./command.ts";
import { completion, promptOf, serve } from "./server.ts";

/** A stand-in judge. `decide(prompt, model)` gives the text of its reply, or a whole `reply(...)`. */
export async function serveJudge(decide) {
  const server = await serve((request) => {
    const verdict = decide(promptOf(request), request.body.model);
    return typeof verdict === "string" ? completion(verdict) : verdict;
  });
  return { ...server, model: (name = "judge") => ({ id: `compatible:${name}`, baseUrl: server.url, retries: 0 }) };
}

/** A folder with `suite.json`, whose target gives each row's recorded `answer` and `retrieved` sources. */
export function recordedSuite(rows, scorers, files = {}) {
  const numbered = rows.map((row, index) => ({ id: String(index + 1), input: `Question ${index + 1}?`, ...row }));
  return folder({
    "suite.json": { cases: "cases.jsonl", target: { recorded: "answers.jsonl" }, scorers },
    "cases.jsonl": jsonLines(numbered.map(({ answer, retrieved, ...testCase }) => testCase)),
    "answers.jsonl": jsonLines(numbered.map(({ id, answer, retrieved }) => ({ id, answer, sources: retrieved }))),
    ...files,
  });
}

/** The text that a built-in prompt fences under `name`. */
export const fenced = (prompt, name) => new RegExp(`<(${name}-[a-p]{12})>\\n(.*)\\n</\\1>`, "s").exec(prompt)?.[2];
