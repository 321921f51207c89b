import { expect, test } from "vitest";
import { serveCollector } from "./support/collector.ts";
import { bareme, folder, jsonLines } from "./support/command.ts";
import { completion, reply, serve } from "./support/server.ts";

const pieces = [
  "question",
  "reference",
  "phrase",
  "answer",
  "passage",
  "source",
  "prompt",
  "reason",
  "error",
  "input",
  "output",
  "attribute",
  "path",
];

/** Runs an HTTP target and a model, whose every text is marked, and gives the marks found in the collector's bytes. */
async function exported(value) {
  const collector = await serveCollector();
  const spans = [{ name: "search", input: "MARKinput", output: "MARKoutput", attributes: { k: "MARKattribute" } }];
  const sources = [{ source: "MARKsource", text: "MARKpassage" }];
  const target = await serve(({ path }) =>
    path.endsWith("2") ? reply(400, "MARKerror") : { answer: "MARKanswer", sources, spans },
  );
  const server = await serve(() => completion(JSON.stringify({ reason: "MARKreason", pass: false })));
  const model = { id: "compatible:m-1", baseUrl: server.url };
  const suite = { cases: "cases.jsonl", scorers: ["checks", { judge: { model } }] };
  const cwd = folder({
    "http.json": {
      ...suite,
      target: { http: { url: `${target.url}/{{ topic }}`, body: { q: "{{ input }}" } }, fields: ["topic"] },
    },
    "model.json": { ...suite, target: { model, system: "MARKprompt" } },
    "cases.jsonl": jsonLines(
      [1, 2].map((number) => ({
        question: `MARKquestion ${number}`,
        reference: "MARKreference",
        must_include: ["MARKphrase"],
        topic: `MARKpath${number}`,
      })),
    ),
  });
  const env = { ...collector.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: value };
  await bareme(cwd, ["run", "http.json"], env);
  const { stderr } = await bareme(cwd, ["run", "model.json"], env);
  expect(collector.named("answer")).toHaveLength(4);
  expect(collector.spans.filter(({ attributes }) => attributes["bareme.score.judge"] === 0)).toHaveLength(3);
  const bytes = Buffer.concat(collector.requests.map(({ body }) => body));
  return { found: pieces.filter((piece) => bytes.includes(`MARK${piece}`)), stderr };
}

test.each([undefined, "NO_CONTENT", "EVENT_ONLY"])(
  "with the variable at %s, scores leave and no text does",
  async (value) => {
    expect(await exported(value)).toEqual({ found: [], stderr: expect.not.stringContaining("without content") });
  },
);

test("a value that is not understood sends no text, and is named", async () => {
  expect(await exported("yes")).toEqual({ found: [], stderr: expect.stringContaining('_CONTENT is "yes"') });
});

test.each(["true", "SPAN_ONLY", "span_and_event"])("%s asks for every text", async (value) => {
  expect((await exported(value)).found).toEqual(pieces);
});
