import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inProcess, jsonLines, parseLines, write } from "./command.ts";
import { recordedSuite, serveJudge } from "./judge.ts";
import { openViewer } from "./viewer.ts";

/**
 * A viewer on a run of long answers, all of which the judge `quality` gives 2, with a reason that names the case.
 * `answers` are in the order that raters get them, and `saved()` gives each label as its answer's number, score and rater.
 */
export async function runToLabel({ size = 4, judges = [{}], verdict = { score: 2 } } = {}) {
  const judge = await serveJudge((prompt) =>
    JSON.stringify({ reason: `Reason ${/Question (\d+)/.exec(prompt)[1]}.`, ...verdict }),
  );
  const cwd = recordedSuite(
    Array.from({ length: size }, () => ({ reference: "Short", answer: "A long answer.\n".repeat(80) })),
    judges.map((own) => ({ judge: { name: "quality", model: judge.model(), scale: [1, 5], passAt: 4, ...own } })),
  );
  const { run } = (await inProcess(cwd, ["run", "suite.json", "--json"])).json();
  const viewer = await openViewer(cwd, run);
  const { answers, file } = await viewer.get("batch", { run, size });
  const rows = () => (existsSync(join(cwd, file)) ? parseLines(readFileSync(join(cwd, file), "utf8")) : []);
  function row(number, score, rater) {
    const { id, repeat, answer_hash } = answers[number - 1];
    return { id, score, repeat, rater, answer_hash };
  }
  const put = (path, body, { send, origin } = viewer) =>
    send(path, { method: "PUT", headers: { origin }, body: JSON.stringify({ run, metric: "quality", ...body }) });
  return {
    ...{ cwd, run, viewer, answers, file, rows, row, put },
    saved: () => rows().map(({ id, score, rater }) => [answers.findIndex((one) => one.id === id) + 1, score, rater]),
    store: (labels) => write(cwd, { [file]: jsonLines(labels.map((label) => row(...label))) }),
    give: (label, through) => put("/api/label", row(...label), through),
  };
}
