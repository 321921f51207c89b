import { expect, test } from "vitest";
import { dryRun, readRows, run, verify } from "../src/index.ts";
import { folder, jsonLines } from "./support/command.ts";
import { fenced, serveJudge } from "./support/judge.ts";

/** A suite on recorded replies. Each entry is `id: [case, reply]`. */
function suiteOf(entries, suite, files) {
  const pairs = Object.entries(entries);
  const cwd = folder({
    "suite.json": { cases: "cases.jsonl", target: { recorded: "answers.jsonl" }, ...suite },
    "cases.jsonl": jsonLines(pairs.map(([id, [testCase]]) => ({ id, input: `question ${id}`, ...testCase }))),
    "answers.jsonl": jsonLines(pairs.map(([id, [, reply]]) => ({ id, answer: "Une semaine.", ...reply }))),
    ...files,
  });
  return `${cwd}/suite.json`;
}

async function evaluate(file, options) {
  const all = { store: folder(), env: {}, ...options };
  const summary = await run(file, all);
  const rows = await readRows(summary.run, all);
  const column = (read) => Object.fromEntries(rows.map((row) => [row.id, read(row)]));
  return { summary, column };
}

const delay = { must_include: ["45 jours"], sources: ["delais"] };
const [right, wrong] = ["Le plan est clos sous quarante-cinq jours.", "Il est revu sous 145 jours."];
const from = (...texts) => ({ sources: texts.map((text) => ({ source: "delais.md", text })) });
const scorers = ["checks", "retrieval"];

const kinds = {
  there: [delay, from(wrong, right)],
  passage: [delay, from(wrong)],
  split: [delay, from("Il est clos sous 45", "jours fériés compris.")],
  half: [{ ...delay, must_include: ["20日", "申請"] }, from("有給休暇は年間２０日です。")],
  denied: [delay, from("It is not 45 jours for minor ones.")],
  declined: [delay, { ...from(wrong), answer: "Je ne trouve pas cette information." }],
  timid: [delay, { ...from(right), answer: "Je ne trouve pas cette information." }],
  document: [delay, { sources: [{ source: "autre.md", text: wrong }] }],
  page: [{ ...delay, sources: ["delais.pdf, p. 3"] }, { sources: ["delais.pdf, p. 9"] }],
  ids: [delay, { sources: ["delais"] }],
  unread: [delay, { sources: ["delais", { source: "autre.md", text: wrong }] }],
  ragas: [delay, { retrieved_contexts: [wrong, right], retrieved_context_ids: [7, "delais"] }],
  bare: [{ must_include: ["45 jours"] }, { sources: [wrong] }],
  nodes: [delay, { source_nodes: [{ node: { text: right, metadata: { file_name: "delais.md" } } }] }],
};

test("fact_recall is the share of required phrases in the retrieved text", async () => {
  const { column } = await evaluate(suiteOf(kinds, { scorers }));
  expect(column(({ scores }) => scores.fact_recall)).toEqual({
    ...{ there: 1, denied: 1, timid: 1, ragas: 1, nodes: 1, half: 0.5 },
    ...{ passage: 0, split: 0, declined: 0, document: 0, bare: 0 },
  });
});

test.each([[scorers], [["checks"]]])("with %j, generation is blamed only when the fact was there", async (scorers) => {
  const { column } = await evaluate(suiteOf(kinds, { scorers }));
  const each = (diagnosis, ...ids) => Object.fromEntries(ids.map((id) => [id, diagnosis]));
  expect(column(({ diagnosis }) => diagnosis)).toEqual({
    ...each("wrong_with_source", "there", "denied", "ragas", "nodes"),
    ...each("wrong_passage", "passage", "split", "half", "declined", "page"),
    ...each("wrong_with_document", "ids", "unread"),
    ...each("retrieval_missed", "document", "bare"),
    timid: "refused_answerable",
  });
});

test("k leaves out the text of later documents, and keeps every chunk of the first", async () => {
  const other = (text) => ({ source: "autre.md", text });
  const entries = {
    late: [delay, { sources: [...from(wrong).sources, other(right)] }],
    chunk: [delay, { sources: [...from(wrong).sources, other(wrong), ...from(right).sources] }],
  };
  const { column } = await evaluate(suiteOf(entries, { scorers: [{ retrieval: { k: 1 } }] }));
  expect(column(({ scores }) => scores.fact_recall)).toEqual({ late: 0, chunk: 1 });
});

test("answers without text cost a suite nothing, until a gate names fact_recall", async () => {
  const entries = { text: [delay, from(right)], ids: [delay, { sources: ["delais"] }] };
  const gated = async (metric) =>
    (await evaluate(suiteOf(entries, { scorers, gates: [{ metric, min: 0.9 }] }))).summary;
  expect(await gated("recall")).toMatchObject({
    status: "passed",
    metrics: { fact_recall: { missing: 0, errors: 0 } },
  });
  expect(await gated("fact_recall")).toMatchObject({
    status: "inconclusive",
    metrics: { fact_recall: { missing: 1 } },
  });
});

test("context_recall is the share of the reference whose quote is in the retrieved text", async () => {
  const claim = (quote) => ({ claim: "c", quote, supported: true });
  const judge = await serveJudge((prompt) => {
    const reference = fenced(prompt, "reference");
    return JSON.stringify({ claims: reference === "Rien." ? [] : reference.split(", ").map(claim) });
  });
  const expecting = (reference) => ({ reference, must_not_include: ["semaine"] });
  const entries = {
    all: [expecting("quarante-cinq jours"), { retrieved_contexts: [right] }],
    invented: [expecting("145 jours, par la direction"), from(wrong)],
    nothing: [expecting("45 jours"), { sources: [] }],
    ids: [expecting("45 jours"), { sources: ["delais"] }],
    claimless: [expecting("Rien."), from(right)],
    refusal: [{ ...expecting("Je ne sais pas."), expect_refusal: true }, from(right)],
  };
  const file = suiteOf(entries, { scorers: [{ regex: "jours" }, { context_recall: { language: "fr" } }] });
  const options = { judge: "compatible:judge", judgeUrl: judge.url, store: folder(), env: {} };
  const forecast = await dryRun(file, options);
  expect(forecast.calls.judge).toBe(5);
  expect(forecast.prompts[0].messages[0].content).toContain("Découpez la référence");

  const { column, summary } = await evaluate(file, options);
  expect(column(({ scores, errors }) => (errors.context_recall ? "error" : scores.context_recall))).toEqual({
    ...{ all: 1, invented: 0.5, nothing: 0, ids: "error", claimless: "error" },
  });
  expect(column(({ diagnosis }) => diagnosis)).toMatchObject({
    all: "wrong_with_source",
    invented: "retrieval_missed",
  });
  expect(judge.requests).toHaveLength(3);
  expect(summary.usage.judge.inputTokens).toBeGreaterThan(0);
  await evaluate(file, { ...options, cache: true });
  // Only the reply that was an error is asked for again.
  expect(judge.requests).toHaveLength(4);
});

test("verify finds pages and anchors in a corpus, and tells two formats apart", async () => {
  const expecting = (sources, phrase) => [{ sources, must_include: [phrase] }, {}];
  const entries = {
    pages: expecting(["guide.md, p. 3", "guide#page=4", "guide.md#vpn", "guide.md 5ページ"], "VPN"),
    format: expecting(["budget.md"], "900"),
    both: expecting(["budget.md", "budget.txt"], "900"),
    absent: expecting(["guide.md", "guide.xlsx"], "VPN"),
  };
  const files = { "docs/guide.md": "VPN", "docs/budget.md": "100", "docs/budget.txt": "900" };
  const { problems } = await verify(suiteOf(entries, { scorers, corpus: "docs" }, files), { env: {} });
  expect(problems.map(({ id, message }) => `${id} ${message}`)).toEqual([
    expect.stringContaining('format requires "900"'),
    expect.stringContaining('absent expects source "guide.xlsx"'),
  ]);
});
