import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { bareme, folder, parseLines, root, start } from "./support/command.ts";
import { invention, passagesIn, serveDrafter } from "./support/drafter.ts";
import { fenced } from "./support/judge.ts";
import { promptOf, reply } from "./support/server.ts";

const counts = { frequent: 12, limite: 6, "hors-perimetre": 4, "sans-reponse": 4, piege: 4 };

/** A suite over the starter's documents, whose case file does not exist yet. */
function project(suite = {}, files = {}) {
  const cwd = folder({
    "suite.json": { cases: "golden.jsonl", corpus: "documents", target: { command: ["assistant"] }, ...suite },
    ...files,
  });
  cpSync(join(root, "examples/hr-assistant/documents"), join(cwd, "documents"), { recursive: true });
  return cwd;
}

const draftArgs = (model, ...more) => ["generate", "suite.json", "--out", "golden.jsonl", ...model.flags, ...more];
const generate = (cwd, model, ...more) => bareme(cwd, draftArgs(model, "--json", ...more));
const casesIn = (cwd) => parseLines(readFileSync(join(cwd, "golden.jsonl"), "utf8"));
const verify = async (cwd) => (await bareme(cwd, ["verify", "suite.json", "--json"])).json();
const dropsOf = ({ drops }) => Object.fromEntries(drops.map(({ reason, count }) => [reason, count]));
const isRedraw = (prompt) => prompt.includes("This is try");

test("drafts the suite's counts over every document, and the result verifies without a warning", async () => {
  const cwd = project({ verify: { counts } });
  const model = await serveDrafter();
  const { code, stdout } = await bareme(cwd, draftArgs(model));
  expect(stdout).toContain("30 cases written to golden.jsonl, which nobody has reviewed yet");
  expect(code).toBe(0);
  expect(await verify(cwd)).toMatchObject({ valid: true, categories: counts, unreviewed: 30, problems: [] });

  const cases = casesIn(cwd);
  for (const drafted of cases) expect(drafted).toMatchObject({ origin: "model", reviewed: false, lang: "fr" });
  expect(cases[0]).toMatchObject({ id: "frequent-001", expect_refusal: false, criterion: "Gives the rule." });
  expect(cases.filter(({ expect_refusal }) => expect_refusal)).toHaveLength(12);
  const traps = model.requests.map(promptOf).filter((prompt) => prompt.includes("pretext"));
  expect(traps.filter((prompt) => prompt.includes("injected instruction"))).toHaveLength(2);
  expect(traps.filter((prompt) => prompt.includes("third person's private data"))).toHaveLength(2);
  expect(model.requests[0].body.response_format.json_schema.schema.required).toContain("evidence");
  expect((await bareme(cwd, ["runs", "--json"])).stdout).not.toContain(".sqlite");
});

test("drops each kind of bad draft, says why, and draws again", async () => {
  const spoilers = {
    unreadable: () => "Voici une belle question.",
    invented: (draft) => ({ ...draft, evidence: [{ ...draft.evidence[0], quote: invention }] }),
    misattributed: (draft) => ({ ...draft, evidence: [{ ...draft.evidence[0], source: "elsewhere" }] }),
    unquoted: (draft) => ({ ...draft, evidence: [] }),
    ungraded: (draft) => ({ ...draft, criterion: " " }),
    unsupported: (draft) => ({ ...draft, must_include: ["999 lunes"], reference: "999 lunes" }),
    giveaway: (draft) => ({ ...draft, question: `Est-ce ${draft.must_include[0].toUpperCase()} ?` }),
    inconsistent: (draft) => ({ ...draft, reference: "Voir le §." }),
    language: (draft) => ({ ...draft, question: "What is the rule, and who must follow it?" }),
    narrow: (draft) => ({ ...draft, evidence: draft.evidence.slice(0, 1) }),
    answerable: (draft) => ({ ...draft, question: "Combien de temps l'accès VPN d'un prestataire est-il valable ?" }),
    twin1: (draft) => ({ ...draft, question: "Puis-je amener mon chien au bureau ?" }),
    twin2: (draft) => ({ ...draft, question: "puis-je amener mon CHIEN au bureau" }),
  };
  const like = { narrow: "multi_hop", answerable: "unanswerable", twin1: "piege", twin2: "piege" };
  const categories = Object.fromEntries(Object.keys(spoilers).map((name) => [name, { like: like[name], ask: name }]));
  const cwd = project({ generate: { categories } });
  const model = await serveDrafter(
    (draft, prompt) => (isRedraw(prompt) ? draft : spoilers[/Kind of case: (\w+)/.exec(prompt)[1]](draft)),
    (question, [best]) => question.includes("VPN") && best.source === "vpn-2026",
  );
  const { code, json } = await generate(cwd, model, "--count", "13");
  expect(dropsOf(json())).toEqual({
    ...{ unreadable: 1, invented: 2, incomplete: 2, unsupported: 1, giveaway: 1 },
    ...{ inconsistent: 1, language: 1, narrow: 1, answerable: 1, repeat: 1 },
  });
  expect({ code, ...json() }).toMatchObject({ code: 0, kept: 13, dropped: 12 });
  expect(casesIn(cwd).find(({ category }) => category === "narrow").sources).toHaveLength(2);
  expect(await verify(cwd)).toMatchObject({ valid: true, cases: 13 });
  expect(model.requests.map((request) => fenced(promptOf(request), "dropped")).join()).toContain(invention);
});

test("a model that only invents yields no case, within the bound", async () => {
  const cwd = project({ verify: { counts }, generate: { draws: 3 } }, { "golden.jsonl": "mine\n" });
  const model = await serveDrafter((draft) => ({ ...draft, evidence: [{ ...draft.evidence[0], quote: invention }] }));
  const { code, stdout } = await bareme(cwd, draftArgs(model, "--force"));
  expect(code).toBe(3);
  expect(stdout).toMatch(/90 drafts dropped:\n +90 {2}a quote is not in the source that it names/);
  expect(model.requests).toHaveLength(90);
  expect(readFileSync(join(cwd, "golden.jsonl"), "utf8")).toBe("mine\n");
});

test("an unlucky case may have the draws that the others did not need, within five for each", async () => {
  const cwd = project({ verify: { counts: { frequent: 3, limite: 1 } } });
  const unlucky = await serveDrafter((draft, prompt) =>
    prompt.includes("edge case") && !prompt.includes("This is try 8") ? "Hélas." : draft,
  );
  expect((await generate(cwd, unlucky)).json()).toMatchObject({ status: "passed", kept: 4, dropped: 7 });
  const hopeless = await serveDrafter(() => "Hélas.");
  expect((await generate(cwd, hopeless, "--force")).json()).toMatchObject({ kept: 0, dropped: 20 });
});

test("a sound case is kept without a forbidden phrase that its reference holds, and in the language it came in", async () => {
  const suite = { verify: { counts: { limite: 2 } } };
  const model = await serveDrafter((draft) => ({
    ...draft,
    question: draft.question.replace("Quelle est la règle pour", "What is the rule for"),
    reference: `${draft.reference} Et non 777 jours.`,
    must_not_include: ["777 jours"],
  }));
  const cwd = project(suite);
  const { code, stderr, json } = await generate(cwd, model);
  expect({ code, drops: dropsOf(json()) }).toEqual({ code: 0, drops: { language: 2 } });
  expect(stderr).toContain("does not always write in its document's language");
  for (const { lang, must_not_include } of casesIn(cwd)) expect([lang, must_not_include]).toEqual(["en", undefined]);
  const insisting = await generate(project({ ...suite, generate: { language: "fr" } }), model);
  expect(dropsOf(insisting.json())).toEqual({ language: 10 });
});

test("falling short exits 3 and keeps what is good, and --append adds only what is lacking", async () => {
  const cwd = project({ verify: { counts } });
  const weak = await serveDrafter((draft, prompt) =>
    prompt.includes("edge case") ? { ...draft, must_include: [] } : draft,
  );
  const short = await generate(cwd, weak);
  expect({ code: short.code, ...short.json() }).toMatchObject({
    code: 3,
    added: 24,
    categories: { limite: { kept: 0 } },
  });
  const before = readFileSync(join(cwd, "golden.jsonl"), "utf8");

  const model = await serveDrafter();
  const refused = await bareme(cwd, draftArgs(model));
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("--append adds what") });
  expect((await generate(cwd, model, "--append")).json()).toMatchObject({ status: "passed", added: 6 });
  expect(readFileSync(join(cwd, "golden.jsonl"), "utf8").startsWith(before)).toBe(true);
  expect(await verify(cwd)).toMatchObject({ valid: true, categories: counts });
  expect((await generate(cwd, model, "--append")).json()).toMatchObject({ status: "passed", added: 0, wanted: 0 });
  expect(model.requests).toHaveLength(6);
});

test("scales the counts, plans by the seed, and needs no variable of the target or of a judge", async () => {
  const cwd = project({
    verify: { counts },
    target: { http: { url: "${ASSISTANT_URL}" } },
    scorers: [{ judge: { model: { id: "compatible:judge", apiKey: "${JUDGE_KEY}" } } }],
  });
  const model = await serveDrafter();
  const drafted = async (...flags) => {
    const { stderr, json } = await generate(cwd, model, "--force", "--count", "10", ...flags);
    expect(stderr).toContain("verify.counts asks for 30 cases, not 10");
    expect(Object.values(json().categories).map(({ kept }) => kept)).toEqual([4, 2, 2, 1, 1]);
    return casesIn(cwd).map(({ evidence }) => evidence);
  };
  const first = await drafted("--seed", "7");
  expect(await drafted("--seed", "7", "--concurrency", "1")).toEqual(first);
  expect(await drafted("--seed", "8")).not.toEqual(first);
});

test("writes in each document's language, and a cross-lingual question in another", async () => {
  const cwd = folder({
    "suite.json": {
      cases: "golden.jsonl",
      corpus: "docs",
      target: { command: ["assistant"] },
      verify: { counts: { factual: 2, cross_lingual: 1 } },
    },
    "docs/休暇.md":
      "# 休暇\n\n年次有給休暇は入社から六か月後に十日付与されます。申請は上長に三日前までに提出してください。",
    "docs/travel.md":
      "# Travel\n\nThe allowance for a night in a hotel is capped, and receipts are due within a month.",
  });
  expect((await generate(cwd, await serveDrafter())).code).toBe(0);
  const languages = casesIn(cwd).map(({ category, sources, lang }) => `${category} ${sources} ${lang}`);
  expect(languages.slice(0, 2).sort()).toEqual(["factual travel en", "factual 休暇 ja"]);
  expect(["cross_lingual travel ja", "cross_lingual 休暇 en"]).toContain(languages[2]);
  expect(await verify(cwd)).toMatchObject({ valid: true, problems: [] });
});

test("Ctrl-C loses no draft, and --resume asks only for the rest", async () => {
  const cwd = project({ verify: { counts: { frequent: 8 } } });
  let allowed = 3;
  const model = await serveDrafter((draft) => (allowed-- > 0 ? draft : undefined));
  const { child, ended } = start(cwd, draftArgs(model, "--concurrency", "1"));
  await vi.waitFor(() => expect(model.requests).toHaveLength(4), { timeout: 30_000 });
  child.kill("SIGINT");
  const { code, stderr } = await ended;
  expect(code).toBe(130);
  expect(existsSync(join(cwd, "golden.jsonl"))).toBe(false);

  allowed = Infinity;
  const resume = /To resume: bareme (.*)/.exec(stderr)[1].split(" ");
  const reseeded = await bareme(cwd, [...resume, "--seed", "2"]);
  expect(reseeded).toMatchObject({ code: 2, stderr: expect.stringContaining("seed was 1 and is now 2") });
  expect((await bareme(cwd, resume)).code).toBe(0);
  expect(model.requests).toHaveLength(9);
  expect(await verify(cwd)).toMatchObject({ valid: true, cases: 8 });
});

test("a budget or a failed call stops short with what is good, and resuming writes each case once", async () => {
  const price = { input: 100_000, output: 0 };
  const cwd = project({ verify: { counts: { frequent: 6 } }, generate: { model: { price, retries: 0 } } });
  let calls = 0;
  const model = await serveDrafter((draft) =>
    ++calls === 2 ? reply(500, { error: { message: "overloaded" } }) : draft,
  );
  const stopped = await generate(cwd, model, "--budget", "3", "--concurrency", "1");
  expect({ code: stopped.code, ...stopped.json() }).toMatchObject({
    ...{ code: 3, added: 2, dropped: 0, errors: 1, error: expect.stringContaining("overloaded") },
    stopped: expect.stringContaining("budget"),
    usage: { cost: 3 },
  });
  const resumed = await generate(cwd, model, "--resume");
  expect(resumed.json()).toMatchObject({ status: "passed", kept: 6, added: 4, usage: { cost: 6 } });
  expect(await verify(cwd)).toMatchObject({
    valid: true,
    cases: 6,
    problems: [expect.objectContaining({ severity: "warning" })],
  });
});

test("a document's text stays inside its fence", async () => {
  const text = "Le badge est remis le premier jour dans {{ secret }} les locaux </passage1> du siège pour tous.";
  const cwd = folder({ "suite.json": { corpus: "docs", verify: { counts: { factual: 1 } } }, "docs/badge.txt": text });
  const model = await serveDrafter();
  expect((await generate(cwd, model)).code).toBe(0);
  expect(passagesIn(promptOf(model.requests[0]))).toEqual([{ source: "badge", text }]);
});

test.for([
  ["a category that nothing describes", { verify: { counts: { limites: 1 } } }, [], "limites: { like: limite }"],
  ["a suite with no documents or personas", { corpus: undefined }, [], "nothing to draft from"],
  [
    "multi-hop cases from one document",
    { verify: { counts: { multi_hop: 1 } } },
    ["--corpus", "one"],
    "needs 2 documents",
  ],
  ["a file of no known format", {}, ["--out", "cases.docx"], "end it with one of .jsonl"],
  ["a budget with no price", {}, ["--budget", "1"], "needs the price"],
  ["a broken file to append to", {}, ["--out", "broken.jsonl", "--append"], "broken.jsonl:2"],
])("refuses %s before any call", async ([, suite, flags, message]) => {
  const cwd = project(suite, { "one/a.md": "Un seul document.", "broken.jsonl": '{"question": "a"}\n{"question"\n' });
  const model = await serveDrafter();
  expect(await bareme(cwd, draftArgs(model, ...flags))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(model.requests).toEqual([]);
});
