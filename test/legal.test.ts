import { join } from "node:path";
import { expect, test } from "vitest";
import { withRun } from "../src/store/store.ts";
import { bareme, folder, jsonLines, rowsOf } from "./support/command.ts";
import { serveHub } from "./support/hub.ts";
import { serveJudge } from "./support/judge.ts";
import { fiveHeadings, legalCases, rubrics, sampleIn, verdict } from "./support/legal.ts";
import { completion, promptOf, serve } from "./support/server.ts";

async function standIns(answer = () => fiveHeadings) {
  const model = await serve((request) => completion(answer(sampleIn(request.text))));
  const judge = await serveJudge((prompt) => verdict([sampleIn(prompt) || 0, 20, 30, 40, 51]));
  const flags = [
    "--model",
    "compatible:m",
    "--model-url",
    model.url,
    "--judge",
    "compatible:j",
    "--judge-url",
    judge.url,
  ];
  return { model, judge, flags: [...flags, "--json"] };
}

test("the preset grades the Hub's cases on five rubrics in one call, with format, references and scenarios", async () => {
  const hub = await serveHub({ "data/train-00000-of-00001.jsonl": jsonLines(legalCases(4)) });
  const tagged = `Brouillon.<|begin_of_solution|>${fiveHeadings.replace("Action Requise", "**Action Requise**")}<|end_of_solution|>`;
  const { model, judge, flags } = await standIns((sample) => (sample === 3 ? "Payez." : tagged));
  const cwd = folder();
  const result = await bareme(cwd, ["run", "legal", ...flags], { HF_ENDPOINT: hub.url });
  expect(result.json()).toMatchObject({
    headline: "legal",
    metrics: { "legal.action_requise": { mean: 1.5 }, format: { mean: 0.75 }, references: { mean: 0.375 } },
    categories: { contrats: { format: { mean: 1 } }, travail: { format: { mean: 0.5 } } },
  });
  expect(result.json().metrics.legal.mean).toBeCloseTo(28.5);
  expect(hub.requests[0].path).toContain("legmlai/les-audits-affaires");
  expect(promptOf(model.requests[0])).toContain("• Conséquences Non-Conformité:");
  expect(promptOf(model.requests[0])).not.toContain("Attendu");
  expect(judge.requests).toHaveLength(4);
  for (const key of rubrics) expect(promptOf(judge.requests[0])).toContain(`Attendu ${key}`);
  expect(judge.requests.map(promptOf).join()).not.toContain("Brouillon");
  const [first] = await rowsOf(cwd);
  expect(first).toMatchObject({ answer: fiveHeadings, reasons: { "legal.delai_legal": "Motif delai_legal" } });
});

test("a user's judge prompt is sent as it is, and a local copy needs no scenario_type", async () => {
  const [{ scenario_type: _, ...row }] = legalCases(1);
  const prompt = `Q {user_question} R {model_response} ${rubrics.map((key) => `{${key}}`).join("|")} {{"scores": {{}}}}`;
  const cwd = folder({ "cases.jsonl": jsonLines([row]), "judge.txt": prompt });
  const { judge, flags } = await standIns(() => "Payez {vite}.");
  const result = await bareme(cwd, ["run", "legal", "--cases", "cases.jsonl", "--judge-prompt", "judge.txt", ...flags]);
  expect(result.code).toBe(0);
  const truths = rubrics.map((key) => row[key]).join("|");
  expect(promptOf(judge.requests[0])).toBe(`Q ${row.question} R Payez {vite}. ${truths} {"scores": {}}`);
});

test("the starter verifies offline on ten unreviewed cases, and runs", async () => {
  const cwd = folder();
  await bareme(cwd, ["init", "legal"]);
  const verified = await bareme(cwd, ["verify", "suite.yaml", "--json"]);
  expect(verified.json()).toMatchObject({ valid: true, cases: 10, unreviewed: 10, problems: [] });
  const { flags } = await standIns();
  const result = await bareme(cwd, ["run", "suite.yaml", "--only", "scenario_type=contrats", ...flags]);
  expect(result.json()).toMatchObject({ cases: 1, metrics: { legal: { scored: 1 }, references: { scored: 1 } } });
});

test("recorded answers are cleaned too, and the trace keeps the raw reply", async () => {
  const raw = "Hm. <a>**Paris**</a>";
  const target = { recorded: "answers.jsonl", clean: { between: ["<a>", "</a>"], markdown: true } };
  const cwd = folder({
    "suite.json": { cases: [{ input: "Capital?", reference: "Paris" }], target, scorers: ["exact"] },
    "answers.jsonl": jsonLines([{ id: "1", answer: raw }]),
  });
  expect((await bareme(cwd, ["run", "suite.json", "--json"])).json().metrics.exact.mean).toBe(1);
  const detail = await withRun("latest", { store: join(cwd, ".bareme/runs") }, (run) =>
    run.detail(run.entry(1).steps[0]),
  );
  expect(detail).toMatchObject({ answer: { text: "Paris" }, spans: [{ name: "clean", input: raw }] });
});

test("any target can be asked again while it loops, but only a model with other settings", async () => {
  const server = await serve(() => ({ answer: server.requests.length < 2 ? "No. No. No." : "Paris" }));
  const http = { url: server.url, body: { question: "{{ input }}" }, answer: "answer" };
  const suite = (retryLoops) => ({ cases: [{ input: "?", must_include: ["Paris"] }], target: { http, retryLoops } });
  const cwd = folder({ "count.json": suite(3), "list.json": suite([{ temperature: 1 }]) });
  expect((await bareme(cwd, ["run", "count.json", "--json"])).json().metrics.pass.mean).toBe(1);
  expect(server.requests).toHaveLength(2);
  expect(await bareme(cwd, ["run", "list.json"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("retryLoops: 2"),
  });
});
