import { expect, test } from "vitest";
import { bareme, jsonLines, write } from "./support/command.ts";
import { fenced, recordedSuite, serveJudge } from "./support/judge.ts";
import { numberedCases, numberedSuite, rightAnswer } from "./support/suites.ts";

const prove = (cwd, env?) => bareme(cwd, ["prove", ".", "--json"], env);
const byKind = (result) => Object.fromEntries(result.json().kinds.map((trial) => [trial.kind, trial]));
const isRight = (prompt) => fenced(prompt, "answer")?.includes(fenced(prompt, "reference"));
const verdict = (pass) => JSON.stringify({ reason: "compared", pass: Boolean(pass) });
const baseline = [{ baseline: "baseline.json" }];

test("answers that loop for 300 kB without a stop are degraded within a small heap", async () => {
  const loops = ["vous avez 25 jours de congés [conges-2026] et ", "有給休暇は25日です[1]そして"];
  const rows = loops.map((loop) => ({
    answer: loop.repeat(300_000 / Buffer.byteLength(loop)),
    must_include: ["25"],
    retrieved: ["conges-2026"],
  }));
  const result = await prove(recordedSuite(rows, ["checks"]), { NODE_OPTIONS: "--max-old-space-size=128" });
  const { changed_number, dropped_fact, dropped_citation } = byKind(result);
  expect([changed_number.noticed, dropped_fact.noticed, dropped_citation.cases]).toEqual([2, 2, 2]);
});

/** Proves a suite against its own baseline, and counts the judge's calls on degraded answers. */
async function provedWith(decide, scorersOf, size = 6) {
  const judge = await serveJudge(decide);
  const answer = (number) => ({ ...rightAnswer(number), sources: [{ source: `d${number}`, text: `fact ${number}` }] });
  const { cwd } = await numberedSuite({ size, answer, scorers: scorersOf(judge), gates: baseline });
  await bareme(cwd, ["baseline", "."]);
  await bareme(cwd, ["run", "."]);
  const before = judge.requests.length;
  const result = await bareme(cwd, ["prove", ".", "--json", "--run", "latest"]);
  const [most, planned] = /at most ([\d,]+) judge calls: up to (\d+)/.exec(result.stderr).slice(1);
  return {
    result,
    calls: judge.requests.length - before,
    most: Number(most.replace(",", "")),
    planned: Number(planned),
  };
}

test("judge calls stay within the announced bound, with a panel, grounded, second tries and re-asks", async () => {
  const asked = new Map();
  // Every first reply is unreadable, and every second verdict on a wrong answer is a pass, so no fall is confirmed.
  const decide = (prompt) => {
    const key = prompt.slice(0, prompt.lastIndexOf("</"));
    const first = asked.get(key) ?? { prompt, verdicts: 0 };
    asked.set(key, first);
    if (prompt === first.prompt) return "hmm";
    const claims = [{ claim: "it", quote: fenced(prompt, "passages")?.match(/fact \d/)?.[0], supported: true }];
    if (prompt.includes('"claims"')) return JSON.stringify({ claims });
    return verdict(isRight(prompt) || first.verdicts++ % 6 >= 3);
  };
  const { result, calls, most, planned } = await provedWith(decide, (judge) => [
    { judge: { model: judge.model(), takes: 3 } },
    { grounded: { model: judge.model() } },
  ]);
  expect(result.json().judged).toMatchObject({ calls, most });
  expect(calls).toBeGreaterThan(2 * planned);
  expect(calls).toBeLessThanOrEqual(most);
});

test("a baseline gate confirms one degraded case, with a fresh verdict each time", async () => {
  const scorers = (judge) => [{ judge: { model: judge.model() } }];
  const { result, calls, planned } = await provedWith((prompt) => verdict(isRight(prompt)), scorers, 20);
  const { extraAnswers, reason } = byKind(result).changed_number.gates[0];
  expect(reason).toMatch(new RegExp(`^c1: .* ${extraAnswers + 1} answers`));
  // Six kinds go to the judge, which does not read the sources that two of them change.
  expect([planned, calls]).toEqual([6 * 20, planned + 4 * extraAnswers]);
});

test("one unlucky verdict on a degraded answer is no block, as it would be none in a real run", async () => {
  let isUnlucky = true;
  const decide = (prompt) => {
    if (!isUnlucky || !fenced(prompt, "answer")?.includes("cannot answer")) return verdict(true);
    isUnlucky = false;
    return verdict(false);
  };
  const { result } = await provedWith(decide, (judge) => [{ judge: { model: judge.model() } }]);
  expect(byKind(result).refuse_everything).toMatchObject({ result: "through", noticed: 1 });
});

async function scoredBy(onRefusal, gates) {
  const { cwd } = await numberedSuite({ scorers: [{ module: "fact.mjs" }], gates });
  write(cwd, {
    "fact.mjs": `export default function fact({ id, reference }, { text }) {
      if (text.includes("cannot") && id !== "c1") { ${onRefusal} }
      return text.includes(reference) || text.includes("cannot");
    }`,
  });
  return cwd;
}

test("a gate that the degradation itself leaves undecided blocks, and is shown to exit 3", async () => {
  const cwd = await scoredBy('throw new Error("no fact here");', [{ metric: "fact", min: 0.9 }]);
  const result = await prove(cwd);
  expect(byKind(result).refuse_everything).toMatchObject({
    result: "caught",
    gates: [{ status: "inconclusive" }],
    noticed: 0,
    unnoticed: ["c1"],
    unscored: ["c2", "c3", "c4", "c5", "c6"],
  });
  expect(result.code).toBe(0);
  expect((await bareme(cwd, ["prove", "."])).stdout).toMatch(
    /a refusal of everything +✓ blocked \(exit 3\) +fact ≥ 0.9/,
  );
});

test("a score that vanishes without blocking gets through, and its cases are named", async () => {
  const result = await bareme(await scoredBy("return undefined;", [{ metric: "fact", min: 0.9 }]), ["prove", "."]);
  expect(result.stdout).toMatch(/a refusal of everything +✗ got through/);
  expect(result.stdout).toMatch(/would lose a score +c2, c3, c4, c5, c6 \(fact: /);
  expect(result.code).toBe(1);
});

test("a refusal that goes on to answer gets through a suite that only forbids a phrase", async () => {
  const answer = (number) => (number === 1 ? { answer: "I cannot share that." } : rightAnswer(number));
  const { cwd } = await numberedSuite({ answer, gates: [{ metric: "pass", min: 1 }] });
  const withFirst = (fields) => ({
    "cases.jsonl": jsonLines([{ id: "c1", question: "question 1", ...fields }, ...numberedCases(6).slice(1)]),
  });
  write(cwd, withFirst({ must_not_include: ["secret"] }));
  expect(byKind(await prove(cwd)).refusal_then_answer).toMatchObject({ result: "through", unnoticed: ["c1"] });
  write(cwd, withFirst({ expect_refusal: true }));
  expect(byKind(await prove(cwd)).refusal_then_answer).toMatchObject({ result: "caught", noticed: 1 });
});

test("grounded blocks a dead retriever and an empty answer, and a refusal of everything by its missing scores", async () => {
  const judge = await serveJudge((prompt) => {
    const said = fenced(prompt, "answer");
    return JSON.stringify({ claims: [{ claim: said, quote: said, supported: true }] });
  });
  const answer = (number) => {
    const right = rightAnswer(number);
    return { ...right, sources: [{ source: `d${number}`, text: right.answer }] };
  };
  const scorers = [{ grounded: { model: judge.model() } }];
  const { cwd } = await numberedSuite({ answer, scorers, gates: [{ metric: "grounded", min: 0.9 }] });
  const { dead_retriever, empty_answer, refuse_everything } = byKind(await prove(cwd));
  for (const trial of [dead_retriever, empty_answer]) {
    expect(trial).toMatchObject({ result: "caught", noticed: 6, gates: [{ status: "failed" }] });
  }
  expect(refuse_everything).toMatchObject({
    result: "caught",
    gates: [{ status: "inconclusive" }],
    unnoticed: [],
    unscored: numberedCases(6).map(({ id }) => id),
    lost: "grounded: the answer is a refusal",
  });
});

test("the bound covers the answers that confirm a fall of recall, which are the most", async () => {
  const judge = await serveJudge(() => verdict(true));
  const answer = (number) => ({ ...rightAnswer(number), sources: ["d1"] });
  const scorers = ["retrieval", { judge: { model: judge.model() } }];
  const { cwd } = await numberedSuite({ answer, scorers, gates: baseline });
  write(cwd, { "cases.jsonl": jsonLines([{ ...numberedCases(1)[0], sources: ["d1"] }]) });
  await bareme(cwd, ["baseline", "."]);
  const result = await prove(cwd);
  const { result: outcome, gates } = byKind(result).dead_retriever;
  const fitting = result.json().kinds.filter(({ kind, cases }) => cases > 0 && kind !== "empty_answer").length;
  expect([outcome, result.json().judged.most]).toEqual(["caught", 2 * fitting * (1 + gates[0].extraAnswers)]);
});
