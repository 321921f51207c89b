import { expect, test } from "vitest";
import { fiveHeadings, laeProject, verdict } from "./support/legal.ts";
import { ask, modelsIn } from "./support/models.ts";
import { serve } from "./support/server.ts";

async function askEndpoint(replies, retries = 0) {
  const server = await serve(() => replies.shift());
  return ask(await modelsIn().model({ id: "endpoint:m", baseUrl: `${server.url}/generate`, retries }));
}

const reports = [
  { message: "Internal server error" },
  { status: "loading", message: "Model is loading" },
  { status: "timeout", message: "timed out" },
  { code: 50001, message: "CUDA out of memory" },
];

test.each([
  ...reports,
  ...[
    "Too Many Requests",
    "Forbidden",
    "Endpoint request timed out",
    "Missing Authentication Token",
    "Server is busy, please wait",
    "Generation failed",
    "success",
    "Une erreur est survenue",
    "KeyError: 'prompt'",
    '{"error":"no GPU"}',
    `CUDA out of memory. ${"Tried to allocate 2.00 GiB. ".repeat(9)}`,
  ].map((message) => ({ message })),
  [{ message: "Bad Gateway" }],
  { status: "degraded", message: "モデルがありません" },
  { code: -1, message: "显存不足" },
  { code: "E_GPU", message: "See the log" },
  { status: false, message: "No" },
  { status: "ok", message: "Internal server error" },
  { code: 0, message: "OK", data: { text: "Oui" } },
  { message: "Got it", job_id: 7 },
  { status: "timeout", text: "The notice is" },
  { status: "loading", text: "" },
  { generated_text: "", message: "CUDA out of memory" },
  "Internal Server Error",
  '"Model is loading"',
])("%j is a server's report, and no answer", async (reply) => {
  expect((await askEndpoint([reply])).error.message).toContain("HTTP 200, but the reply says");
});

const aboutErrors = `• Action Requise: corriger l'erreur sur la facture, car elle est invalide.\n${fiveHeadings}`;

test.each([
  [{ message: "OK" }, "OK"],
  [{ message: "" }, ""],
  [{ message: aboutErrors }, aboutErrors],
  [{ message: '{"reason":"An internal error.","pass":false}' }, '{"reason":"An internal error.","pass":false}'],
  [{ status: "success", code: 200, message: "Oui", model: "m" }, "Oui"],
  [{ role: "assistant", message: "The server room is locked." }, "The server room is locked."],
  [{ text: "Internal Server Error" }, "Internal Server Error"],
  [{ status: "generated", message: "Loading took 3 s", text: "Oui" }, "Oui"],
  [{ status: "processed", code: "while running: pass", text: "Oui" }, "Oui"],
  [{ message: "Done", choices: [{ text: "Oui" }] }, "Oui"],
  [{ message: "success", response: "" }, ""],
  ["Not found", "Not found"],
])("%j is an answer", async (reply, text) => {
  expect(await askEndpoint([reply])).toMatchObject({ text });
});

test("a server's report is retried like a 500", async () => {
  expect(await askEndpoint([reports[1], { message: "Oui" }], 1)).toMatchObject({
    text: "Oui",
    spans: [{ retries: 1 }],
  });
});

test("lae-eval grades the answer under message, and none of the reports", async () => {
  const replies = [{ message: fiveHeadings }, ...reports];
  const project = await laeProject({ count: 5, answer: (sample) => replies[sample], judge: () => verdict(80) });
  const result = await project.run();
  expect([result.code, project.judge.requests.length]).toEqual([3, 1]);
  expect(project.lines().map((line) => line.evaluation.score_global)).toEqual([80, null, null, null, null]);
});
