import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, rowsOf, write } from "./support/command.ts";
import { serveJudge } from "./support/judge.ts";
import { chat, imported, linesIn, otlp, span } from "./support/traces.ts";

const log = (count) => jsonLines(Array.from({ length: count }, (_, at) => ({ question: `Q${at}?`, answer: `A${at}` })));
const read = (cwd, file) => readFileSync(join(cwd, file), "utf8");

test("a table of logs gives cases with no reference, and answers with their sources and latency", async () => {
  const { cases, answers } = await imported({
    "log.csv": `timestamp;session_id;Question;Réponse;output;sources;latency_ms;feedback;lang;error
2025-01-01 10:05:00;s1;Et après ?;Rien.;x;;900;down;fr;
2025-01-01 10:00:00;s1;Combien ?;25 jours.;x;a.pdf | b.pdf;1200;;fr;
2025-01-01 11:00:00;;Où ?;007;x;;;;fr;
2025-01-01 12:00:00;;Quand ?;Désolé.;x;;;;fr;timeout
`,
  });
  expect(cases).toMatchObject([
    { turns: [{ input: "Combien ?" }, { input: "Et après ?", feedback: "down" }], feedback: "down", reviewed: false },
    { input: "Où ?", lang: "fr", logged_output: "x" },
    { input: "Quand ?" },
  ]);
  expect(answers).toMatchObject([
    { turns: [{ answer: "25 jours.", sources: ["a.pdf", "b.pdf"], latency: 1.2 }, { answer: "Rien." }] },
    { answer: "007" },
    { error: "timeout" },
  ]);
  expect(JSON.stringify(cases)).not.toMatch(/25 jours|"output"|a\.pdf/);
});

test("a log of chat messages gives conversations, and one of requests gives histories", async () => {
  const messages = ["Hi", "Hello.", "Why?", "Because."].map((content, at) => ({
    role: at % 2 ? "assistant" : "user",
    content,
  }));
  const whole = await imported({ "log.jsonl": jsonLines([{ messages }]) });
  expect(whole.cases[0].turns).toEqual([{ input: "Hi" }, { input: "Why?" }]);
  expect(whole.answers[0].turns.map(({ answer }) => answer)).toEqual(["Hello.", "Because."]);
  const response = { choices: [{ message: messages[3] }] };
  for (const row of [{ request: { messages: messages.slice(0, 3) } }, { messages: messages.slice(0, 3) }]) {
    const { cases, answers } = await imported({ "log.jsonl": jsonLines([{ ...row, response }]) });
    expect([cases[0].input, answers[0].answer]).toEqual([messages.slice(0, 3), "Because."]);
  }
});

test("a run is inconclusive until something checks the answers, and then follows the judge", async () => {
  const { cwd } = await imported({ "log.jsonl": log(3) });
  const alone = await bareme(cwd, ["run", "out/suite.yaml"]);
  expect([alone.code, (await rowsOf(cwd)).length]).toEqual([3, 3]);
  for (const [isRight, code] of [
    [() => true, 0],
    [(prompt) => !prompt.includes("A1"), 1],
  ]) {
    const judge = await serveJudge((prompt) =>
      JSON.stringify({ reason: "So.", verdict: isRight(prompt) ? "pass" : "fail" }),
    );
    const run = await bareme(cwd, ["run", "out/suite.yaml", "--judge", "compatible:j", "--judge-url", judge.url]);
    expect(run.code, run.all).toBe(code);
  }
});

test("repeats are merged under one id, with the answer that a user disliked", async () => {
  const rows = [
    { question: "How long is leave?", answer: "25 days.", feedback: "up" },
    { question: "how long  is leave", answer: "No idea.", feedback: "down" },
    { question: "How long is leave ?", answer: "25." },
    { question: "How long is leave?", error: "timeout" },
    { question: "What is C++?", answer: "A language." },
    { question: "What is C#?", answer: "Another." },
  ];
  const { cases, answers } = await imported({ "log.jsonl": jsonLines(rows) });
  expect(cases).toHaveLength(3);
  expect(cases[0]).toMatchObject({ count: 4, failures: 1, feedback: ["down", "up"] });
  expect(answers[0].answer).toBe("No idea.");
  const disliked = await imported({ "log.jsonl": jsonLines(rows.toReversed()) }, ["--only", "feedback=down"]);
  expect(disliked.cases.map(({ id }) => id)).toEqual([cases[0].id]);
  expect(disliked.answers).toEqual([answers[0]]);
});

test("a sample depends on its seed, and not on the order of the rows", async () => {
  const sample = async (text, ...flags) =>
    (await imported({ "log.jsonl": text }, ["--sample", "5", ...flags])).answers.map(({ id }) => id).sort();
  const first = await sample(log(40));
  expect(first).toHaveLength(5);
  expect(await sample(log(40).split("\n").reverse().join("\n"))).toEqual(first);
  expect(await sample(log(40), "--seed", "2")).not.toEqual(first);
});

test.each([
  ["golden.jsonl", '{"id": "mine", "question": "q0", "must_include": ["x"]}\n'],
  ["golden.yaml", "# Reviewed\n- id: mine\n  question: q0\n  must_include: [x]\n"],
  ["golden.json", '[{"id": "mine", "question": "q0", "must_include": ["x"]}]'],
  ["golden.csv", "id;question;must_include\nmine;q0;x\n"],
  ["numbered.csv", "question,must_include\nq0,x\n"],
  ["golden.xlsx", undefined],
])("--append adds to %s only what it lacks", async (file, content) => {
  const talk = ["One?", "Two?"].map((question) => ({ session: "s", question, answer: "Yes." }));
  const followUp = {
    input: [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Hello." },
      { role: "user", content: "Why?" },
    ],
    answer: "So.",
  };
  const cwd = folder({
    "log.jsonl": log(3) + jsonLines([...talk, followUp]),
    "old.jsonl": log(1),
    ...(content && { [file]: content }),
  });
  const append = async (from) => {
    const result = await bareme(cwd, ["import", from, "--out", file, "--append", "--json"]);
    expect(result.code, result.all).toBe(0);
    return result.json();
  };
  if (!content) await append("old.jsonl");
  expect(await append("log.jsonl")).toMatchObject({ cases: 4, known: 1 });
  for (const line of content?.replace(/\]$/, "").split("\n") ?? []) expect(read(cwd, file)).toContain(line);
  const before = read(cwd, file);
  expect(await append("log.jsonl")).toMatchObject({ cases: 0, known: 5 });
  expect(read(cwd, file)).toBe(before);
});

test("nothing is overwritten, and --append brings an earlier import up to date", async () => {
  const { cwd } = await imported({ "log.jsonl": log(2) });
  write(cwd, { "more.jsonl": log(4), "out/cases.jsonl": jsonLines(linesIn(cwd, "out/cases.jsonl").slice(1)) });
  const before = read(cwd, "out/cases.jsonl");
  const again = await bareme(cwd, ["import", "more.jsonl", "--out", "out"]);
  expect([again.code, read(cwd, "out/cases.jsonl")]).toEqual([2, before]);
  await bareme(cwd, ["import", "more.jsonl", "--out", "out", "--append"]);
  await bareme(cwd, ["run", "out/suite.yaml"]);
  expect((await rowsOf(cwd)).map(({ answer }) => answer)).toEqual(["A1", "A0", "A2", "A3"]);
});

test("keys are masked in every file, and personal data is counted", async () => {
  const keys = [
    `sk-proj-${"a1B2c3D4".repeat(4)}`,
    "Zq81xK02mPw7Lr55Tn93",
    "9f8e7d6c5b4a39281706f5e4",
    "hunter2x9",
    "s3cr3tPw9",
  ];
  const said = `Use ${keys[1]} at postgres://app:${keys[4]}@db/x, or {"api_key": "${keys[2]}"}.`;
  const { cwd, report } = await imported({
    "t.jsonl": jsonLines([
      otlp(span("chat", chat(`Is ${keys[0]} valid? My password is ${keys[3]}.`, said))),
      otlp(
        span(
          "chat",
          { ...chat("Write to ana@example.org", "Done."), "http.request.header.authorization": `Bearer ${keys[1]}` },
          { trace: "b" },
        ),
      ),
      otlp(span("chat", chat("Who?", "Call 06 12 34 56 78."), { trace: "c" })),
      otlp(
        span("chat", chat("When?", "On 2025-01-02 10:00:00, for 1 200 000.50 at 10.0.0.12, order 1234567890."), {
          trace: "d",
        }),
      ),
    ]),
  });
  const all = readdirSync(join(cwd, "out"))
    .map((file) => read(cwd, `out/${file}`))
    .join("");
  for (const key of keys) expect(all).not.toContain(key);
  expect(report).toMatchObject({ withEmail: 1, withPhone: 1, withPersonalData: 2 });
  const shown = await bareme(cwd, ["import", "t.jsonl", "--out", "again"]);
  expect(shown.stdout).toContain("2 cases hold what looks like an e-mail address (1) or a phone number (1)");
});

test("the summary says how many of the cases have a repeated question", async () => {
  const cwd = folder({ "log.csv": "question,answer\nWhen?,Now.\nwhen?,Soon.\nWho?,Me.\n" });
  const { stdout } = await bareme(cwd, ["import", "log.csv", "--out", "out"]);
  expect(stdout).toMatch(/2 cases imported from logs\s+Of these +1 with a repeated question\n/);
});

test("variables and templates in imported text stay text", async () => {
  const text = `\${HOME} and {{ input }}`;
  const { cwd } = await imported({ "log.jsonl": jsonLines([{ question: text, answer: text }]) });
  await bareme(cwd, ["run", "out/suite.yaml"]);
  expect(await rowsOf(cwd)).toMatchObject([{ input: text, answer: text }]);
});

test.each([
  [{ "a.json": otlp(span("chat", { "gen_ai.operation.name": "chat" })) }, [], "CAPTURE_MESSAGE_CONTENT"],
  [{ "a.csv": "x,y\n1,2\n" }, [], "no column of questions"],
  [{ "a.jsonl": "" }, [], "holds no traces"],
  [{ "a.jsonl": log(1) }, ["--from", "log"], 'did you mean "logs"'],
  [{ "a.jsonl": log(1) }, ["--only", "feedback=down"], "no case has feedback=down"],
  [{ "a.jsonl": log(1), "b.json": otlp(span("chat", chat("Q?", "A"))) }, [], "two kinds"],
])("bad input is explained, and nothing is written: %#", async (files, flags, explanation) => {
  const cwd = folder(files);
  const { code, all } = await bareme(cwd, ["import", ...Object.keys(files), "--out", "out", ...flags]);
  expect(all).toContain(explanation);
  expect([code, existsSync(join(cwd, "out"))]).toEqual([2, false]);
});

test("a log's empty answer is kept to be scored, and its nested feedback and units are read", async () => {
  const { cases, answers, report } = await imported({
    "log.jsonl": jsonLines([
      { question: "Q?", answer: "", latency: "1200 ms", feedback: { score: -1, comment: "Nothing!" } },
      { question: "R?", answer: null },
    ]),
  });
  expect(cases).toMatchObject([{ feedback: -1, feedback_comment: "Nothing!" }]);
  expect(answers).toMatchObject([{ answer: "", latency: 1.2 }]);
  expect(report.skipped).toEqual([{ reason: "no answer", count: 1, first: "log.jsonl:2" }]);
});

test("a log with the columns of Ragas is still a log", async () => {
  const row = { question: "Q?", answer: "A", contexts: ["A passage."], feedback: "down" };
  const { report, answers } = await imported({ "log.jsonl": jsonLines([row, row]) });
  expect([report.from, answers]).toMatchObject(["logs", [{ sources: [{ text: "A passage." }] }]]);
});
