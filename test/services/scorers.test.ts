import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bareme, rowsOf } from "../support/command.ts";
import { recordedSuite } from "../support/judge.ts";
import { llamaProgram } from "../support/llama.ts";
import { blocksOf, tokensOf } from "../support/manual.ts";
import { completion, serve } from "../support/server.ts";
import { freePort, startService } from "../support/service.ts";

const modelFile = process.env.BAREME_EMBEDDING_MODEL ?? "";

test.skipIf(!existsSync(modelFile))(
  "a real embedding model gives the manual's cosines, and no score for a text too long",
  async () => {
    const port = await freePort();
    const args = ["--model", modelFile, "--embeddings", "--host", "127.0.0.1", "--port", port, "--threads", 1];
    const { url, stop } = await startService(llamaProgram, args, { port, health: "/health" });
    onTestFinished(stop);
    const table = tokensOf("docs/measurements.md", "table").find(({ header }) => header.at(-1).text === "Cosine");
    const stated = table.rows.map((cells) => [cells[0].text, Number(cells.at(-1).text)]);
    const reference = "Employees get 25 days of paid leave a year.";
    const rows = [...stated.map(([answer]) => answer), `${reference} `.repeat(100)].map((answer) => ({
      answer,
      reference,
    }));
    const cwd = recordedSuite(rows, [{ similar: { model: { id: "llamacpp:all-MiniLM-L6-v2", baseUrl: url } } }]);
    const { usage, retries } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
    const scored = await rowsOf(cwd);
    expect(scored.pop().errors.similar).toMatch(/too large|context/);
    expect(scored.map(({ scores }) => scores.similar)).toEqual(stated.map(([, cosine]) => expect.closeTo(cosine, 1.8)));
    expect(usage.embedding.inputTokens).toBeGreaterThan(40);
    expect(retries.embedder).toBeUndefined();
  },
);

/** Loaded by every Python process: it notes each address that is looked up or connected to, and refuses any but loopback. */
const socketLog = `
import sys
def note(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = args[1][0] if event == "socket.connect" else args[0]
        host = host.decode() if isinstance(host, bytes) else host
        with open("hosts.txt", "a") as log: print(host, file=log)
        if host != "127.0.0.1": raise OSError("not loopback")
sys.addaudithook(note)`;

test("the manual's DeepEval metric scores answers, and contacts only its judge", async () => {
  const judge = await serve(({ text }) => {
    const isOff = text.includes("zebra");
    return completion(
      JSON.stringify({
        statements: [isOff ? "A zebra." : "25 days."],
        verdicts: [{ verdict: "yes" }, { verdict: isOff ? "no" : "yes", reason: "As read." }],
        reason: "As the stand-in read it.",
      }),
    );
  });
  const { text: code } = blocksOf("docs/scorers.md", "python").find(({ text }) => text.includes("deepeval"));
  const scorer = { python: { file: "metrics.py:relevancy", scale: [0, 1], passAt: 0.7 } };
  const cwd = recordedSuite([{ answer: "25 days." }, { answer: "A zebra." }], [scorer], {
    "metrics.py": code,
    "hooks/sitecustomize.py": socketLog,
  });
  const { all } = await bareme(cwd, ["run", "suite.json"], {
    VIRTUAL_ENV: process.env.BAREME_DEEPEVAL_VENV,
    PYTHONPATH: join(cwd, "hooks"),
    OPENAI_BASE_URL: judge.url,
    OPENAI_API_KEY: "stand-in-key",
  });
  expect(await rowsOf(cwd), all).toMatchObject([
    { status: "passed", scores: { relevancy: 1 } },
    { status: "failed", scores: { relevancy: 0.5 }, reasons: { relevancy: "As the stand-in read it." } },
  ]);
  expect(new Set(readFileSync(join(cwd, "hosts.txt"), "utf8").trim().split("\n"))).toEqual(new Set(["127.0.0.1"]));
});
