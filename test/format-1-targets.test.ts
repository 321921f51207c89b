import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bareme, folder, root, rowsOf, write } from "./support/command.ts";
import { assistantReply, entryFor, verdict, wrongAnswer } from "./support/format-1-services.ts";
import { completion, promptOf, reply, serve } from "./support/server.ts";
import { describePython } from "./support/target.ts";

const fixtures = join(root, "test/fixtures/format-1-targets");

/** The keys differ from those of the stored runs, since a key may be replaced at any time. */
const variables = {
  ASSISTANT_URL: "http://assistant.test",
  API_KEY: "fake-second-api-key",
  MODEL_KEY: "fake-second-model-key",
  GITHUB_PAT: "fake-personal-access",
};

/** For each suite's runs, the calls that are left to make, as `who topic`. */
const callsLeft = {
  model: {
    stopped: ["badge", "VPN"].flatMap((topic) =>
      ["target", "pass-1", "scale-1", "labels-1"].map((who) => `${who} ${topic}`),
    ),
  },
  http: {
    unjudged: ["pass-1 contrat", "pass-1 VPN", "claims-1 VPN"],
    killed: [
      "claims-1 contrat",
      ...["badge", "VPN"].flatMap((topic) => ["target", "pass-1", "claims-1"].map((who) => `${who} ${topic}`)),
    ],
  },
  python: { stopped: ["pass-1 contrat", "target badge", "pass-1 badge", "target VPN", "pass-1 VPN"] },
  module: { finished: [] },
  command: { finished: [] },
};

/** The answer about badges is wrong, and the module's scorer finds the one about contracts too long. */
const passesOf = (suite) => [1, suite === "module" ? 0 : 1, 0, 1];

/** A copy of a suite's folder, and one stand-in that is the proxy to all its hosts. */
async function setUp(suite, { broken = false } = {}) {
  const cwd = folder();
  cpSync(join(fixtures, suite), cwd, { recursive: true });
  if (broken) {
    write(cwd, {
      "facts.mjs": `export const lookUp = () => "${wrongAnswer}";\n`,
      "facts.py": `def look_up(question):\n    return "${wrongAnswer}"\n`,
    });
  }
  const served = [];
  const proxy = await serve((request) => {
    const { headers, body } = request;
    const text = body.question ?? promptOf(request);
    const isJudge = headers.host === "judge.test";
    served.push(`${isJudge ? body.model : "target"} ${entryFor(text).topic}`);
    if (isJudge) return completion(verdict(body.model, text));
    const key = headers.host === "model.test" ? variables.MODEL_KEY : variables.API_KEY;
    if (headers.authorization !== `Bearer ${key}`) return reply(401, { error: "wrong key" });
    if (headers.host === "model.test") return completion(assistantReply(text, broken).data.text);
    const isAllowed = body.space_key === "juridique" && headers["x-repository-access"] === variables.GITHUB_PAT;
    return isAllowed ? assistantReply(text, broken) : reply(403, { error: "wrong space" });
  });
  const log = join(cwd, "asked.log");
  const logged = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []);
  return {
    cwd,
    run: (...args) => bareme(cwd, [...args, "--json"], { ...variables, HTTP_PROXY: proxy.url }),
    calls: () => [...served, ...logged().map((question) => `target ${entryFor(question).topic}`)].sort(),
  };
}

for (const [suite, runs] of Object.entries(callsLeft)) {
  (suite === "python" ? describePython : describe)(`format 1, with the ${suite} target`, () => {
    for (const [name, left] of Object.entries(runs)) {
      const file = `${name}.sqlite`;
      const { summary, rows } = JSON.parse(readFileSync(join(fixtures, suite, `${name}.json`), "utf8"));
      const answered = rows.filter(({ answer }) => answer !== null).map(({ status, ...kept }) => kept);

      test(`the ${name} run gives the same summary and rows`, async () => {
        const { cwd, run } = await setUp(suite);
        expect((await run("report", file)).json()).toMatchObject(summary);
        expect(await rowsOf(cwd, file)).toMatchObject(rows);
      });

      test(`the ${name} run resumes, and asks only for what it lacks`, async () => {
        const { cwd, run, calls } = await setUp(suite);
        const resumed = await run("run", "suite.yaml", "--resume", file);
        expect(resumed.code, resumed.all).toBe(0);
        expect(resumed.json()).toMatchObject({ run: summary.run, answers: { total: 4, errors: 0, pending: 0 } });
        expect(calls()).toEqual(left.toSorted());
        expect(/did not record what its target imports.* facts\./.test(resumed.stderr)).toBe(
          !["model", "http"].includes(suite),
        );
        const after = await rowsOf(cwd, file);
        expect(after.slice(0, answered.length)).toMatchObject(answered);
        expect(after.map(({ scores }) => scores.pass)).toEqual(passesOf(suite));
      });

      test(`the ${name} run is scored again without its target`, async () => {
        const { cwd, run, calls } = await setUp(suite);
        const rescored = await run("rescore", file, "suite.yaml");
        expect(rescored.code, rescored.all).toBe(answered.length === rows.length ? 0 : 3);
        expect(calls().filter((call) => call.startsWith("target"))).toEqual([]);
        const after = (await rowsOf(cwd, rescored.json().run)).slice(0, answered.length);
        expect(after).toMatchObject(answered.map(({ id, answer, scores }) => ({ id, answer, scores })));
        expect(after.map(({ scores }) => scores.pass)).toEqual(passesOf(suite).slice(0, answered.length));
      });
    }

    const unchanged = { baseline: "baseline.json", added: [], edited: [], removed: [], changedScorers: [] };

    test("the baseline knows every case and scorer, and passes the same target", async () => {
      const { code, all, json } = await (await setUp(suite)).run("run", "suite.yaml");
      expect(code, all).toBe(0);
      expect(json().gates).toMatchObject([{ ...unchanged, status: "passed", scored: 4, regressed: [] }]);
    });

    test("the baseline blocks a broken target", async () => {
      const { code, all, json } = await (await setUp(suite, { broken: true })).run("run", "suite.yaml");
      expect(code, all).toBe(1);
      expect(json().gates).toMatchObject([{ ...unchanged, status: "failed", value: 0 }]);
    });
  });
}
