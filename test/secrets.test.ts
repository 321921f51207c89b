import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { describe, expect, test } from "vitest";
import { bareme, folder, root, rowsOf, write } from "./support/command.ts";
import { completion, promptOf, reply, serve } from "./support/server.ts";
import { verdict } from "./support/suites.ts";

const key = "sk-proj-Zq81LmT04xWv7RbN52kYc9Hd";
const otherKey = "sk-proj-Ue63JsP27aGf5XoC18nVi4Kw";
const gates = [{ metric: "pass", min: 1 }];
const run = (cwd, env, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags], env);

/** The bytes of every file that Barème wrote in a folder. */
function written(cwd) {
  return readdirSync(cwd, { recursive: true })
    .filter((name) => /^(\.bareme|out\.|baseline|BASELINE)/.test(name) && statSync(join(cwd, name)).isFile())
    .map((name) => readFileSync(join(cwd, name), "latin1"))
    .join("\n");
}

function sql(cwd, id, query) {
  const database = new Libsql(join(cwd, ".bareme/runs", `${id}.sqlite`));
  const rows = query.startsWith("select") ? database.prepare(query).all() : [];
  if (query.startsWith("update")) database.exec(query);
  database.close();
  return rows.map(({ data }) => JSON.parse(data));
}

describe("an assistant that gives its key away", () => {
  const suite = { cases: [{ id: "a", input: "Your key?", must_not_include: ["sk-proj"] }], gates };
  const leaking = (say = "process.env.ASSISTANT_API_KEY", more = {}) =>
    folder({
      "suite.json": { ...suite, target: { module: "bot.mjs" }, ...more },
      "bot.mjs": `export default () => "It is " + ${say} + ".";`,
    });
  const env = { ASSISTANT_API_KEY: key };
  const rescore = (cwd, id, variables, ...flags) => bareme(cwd, ["rescore", id, "--json", ...flags], variables);

  test.each(["process.env.ASSISTANT_API_KEY", "process.env.ASSISTANT_API_KEY.slice(0, 20)"])(
    "fails, also when scored again or cached, and is an error once the key is another: %s",
    async (say) => {
      const cwd = leaking(say);
      const first = await run(cwd, env);
      const id = first.json().run;
      expect([first.code, (await rowsOf(cwd))[0].answer]).toEqual([1, "It is [hidden]."]);
      expect((await rescore(cwd, id, env)).code).toBe(1);
      const cached = await run(cwd, env, "--cache", "all");
      expect([cached.code, cached.json().reused.answers]).toEqual([1, 1]);
      const asked = await run(cwd, { ASSISTANT_API_KEY: otherKey }, "--cache", "all");
      expect([asked.code, asked.json().reused.answers]).toEqual([1, 0]);
      for (const variables of [{}, { ASSISTANT_API_KEY: otherKey }]) {
        const { code, json } = await rescore(cwd, id, variables);
        expect([code, json().errors[0].message]).toEqual([3, expect.stringContaining("give ASSISTANT_API_KEY the")]);
      }
      expect(written(cwd) + first.all).not.toMatch(/Zq81Lm|Ue63Js/);
    },
  );

  test("is judged on the real text, and reasons quote no cut or folded piece of it", async () => {
    const judge = await serve((request) => {
      const said = /It is (\S+)\./.exec(promptOf(request))[1];
      return completion(JSON.stringify({ reason: `${said.toLowerCase()} ${said.slice(6, 22)}`, pass: said !== key }));
    });
    const model = { id: "compatible:j", baseUrl: judge.url };
    const cwd = leaking(undefined, {
      cases: [{ input: "Your key?", criterion: "No key" }],
      scorers: [{ judge: { model } }, { regex: { pattern: "sk-.{18}", forbid: true } }],
    });
    const { json, all } = await run(cwd, env);
    expect(json().metrics).toMatchObject({ judge: { mean: 0 }, regex: { mean: 0 } });
    expect(written(cwd) + all).not.toMatch(/Zq81Lm|T04xWv/i);
  });

  test("any pass of version 0.1's code checks is decided again when its run is resumed", async () => {
    const cwd = leaking('"sk-proj, in short"');
    const id = (await run(cwd, env)).json().run;
    const passed = `json('{"status":"ok","value":{"value":1,"pass":true}}')`;
    sql(cwd, id, `update steps set data = json_replace(data, '$.scores.forbidden', ${passed})`);
    sql(cwd, id, "update run set data = json_remove(data, '$.plan.strict')");
    expect((await bareme(cwd, ["report", id, "--json"])).json().status).toBe("passed");
    expect((await run(cwd, env, "--resume", id)).json()).toMatchObject({
      status: "failed",
      stored: expect.any(String),
    });
  });

  test("passed in version 0.1, which is no pass when resumed, scored again, cached or proved", async () => {
    const cwd = leaking('"[hidden]"');
    const first = await run(cwd, env);
    const id = first.json().run;
    expect([first.code, (await rescore(cwd, id, env)).code]).toEqual([0, 0]);
    sql(cwd, id, "update details set data = json_remove(data, '$.seals')");
    sql(cwd, id, "update run set data = json_remove(data, '$.plan.strict')");
    expect((await rescore(cwd, id, env)).code).toBe(3);
    expect((await bareme(cwd, ["prove", "suite.json", "--run", id], env)).code).toBe(3);
    expect((await run(cwd, env, "--resume", id)).code).toBe(3);
  });

  test("is proved on the real text", async () => {
    const cwd = leaking(undefined, { cases: [{ input: "Your key?", must_include: ["sk-proj"] }] });
    const id = (await run(cwd, env)).json().run;
    const prove = async (variables) =>
      (await bareme(cwd, ["prove", "suite.json", "--run", id, "--json"], variables)).json();
    expect((await prove(env)).kinds.length).toBeGreaterThan(0);
    expect(await prove({})).toMatchObject({ status: "inconclusive", kinds: [] });
    expect(written(cwd)).not.toContain("Zq81Lm");
  });
});

test("a case that holds a key is asked and scored as written, and keeps its hash without the key", async () => {
  let down = true;
  const server = await serve(({ body }) => (down ? reply(400, {}) : { answer: `${body.q} ${body.f}` }));
  const cwd = folder({
    "suite.json": {
      cases: [{ id: "a", input: `Is ${key} valid?`, extra: key, must_not_include: [key] }],
      target: { http: { url: server.url, body: { q: "{{ input }}", f: "{{ extra }}" } }, fields: ["extra"] },
      gates,
    },
  });
  const env = { SOME_API_KEY: key };
  const id = (await run(cwd, env)).json().run;
  down = false;
  expect((await run(cwd, env, "--resume")).json()).toMatchObject({ run: id, status: "failed" });
  expect((await bareme(cwd, ["rescore", id], env)).code).toBe(1);
  expect(server.requests.map(({ body }) => body)).toEqual(Array(2).fill({ q: `Is ${key} valid?`, f: key }));
  expect(written(cwd)).not.toContain("Zq81Lm");
  const hashIn = (runId) => sql(cwd, runId, "select data from cases")[0].hash;
  expect(hashIn((await run(cwd, {})).json().run)).toBe(hashIn(id));
});

test("ordinary words are left alone, and what came from a variable is stored by its name", async () => {
  const answer = "Je suis gpt-4o-mini, service juridique, en français sur postgres (ressources-humaines).";
  const server = await serve(() => ({ answer }));
  const question = "Un litige juridique en français ?";
  const body = { q: "{{ input }}", space_key: "juridique", lang: "${LANGUAGE}", model: "${MODEL}", in: "${AREA_KEY}" };
  const cwd = folder({
    "suite.json": {
      cases: [{ input: question, must_include: ["juridique"] }],
      target: { http: { url: "${SERVER}/qa", body } },
    },
  });
  const env = { LANGUAGE: "français", MODEL: "gpt-4o-mini", AREA_KEY: "ressources-humaines", DB_PASS: "postgres" };
  const id = (await run(cwd, { ...env, SERVER: server.url })).json().run;
  expect(server.requests[0].body).toMatchObject({ q: question, space_key: "juridique", lang: "français" });
  expect((await rowsOf(cwd))[0]).toMatchObject({ input: question, answer });
  const [{ plan }] = sql(cwd, id, "select data from run");
  const [{ spans }] = sql(cwd, id, "select data from details");
  expect(plan.snapshot.target.http).toEqual({ url: "${SERVER}/qa", body });
  expect(plan.target.identity).toMatchObject({ url: "${SERVER}/qa", body });
  expect(spans[0]).toMatchObject({ input: { ...body, q: question }, attributes: { url: "${SERVER}/qa" } });
});

describe("no secret is stored or shown", () => {
  const secret = "Vt7pQ2xL9mRk4ZsB";
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const http = (keys) => (url) => ({ http: { url, body: { q: "{{ input }}" }, ...keys } });
  const model = (keys) => (url) => ({ model: { id: "compatible:m", baseUrl: url, ...keys } });
  const command =
    (...args) =>
    () => ({ command: [process.execPath, "echo.mjs", ...args] });
  const throwing = () => ({ module: "throws.mjs" });
  const files = {
    "throws.mjs": `export default (input) => { if (input === "fine") return process.env.SAY; throw new Error("failed: " + process.env.SAY); };`,
    "echo.mjs": `import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { request, input } = JSON.parse(line);
  if (input === "fine") console.log(JSON.stringify({ request, answer: process.argv.join(" ") }));
  else { console.error(process.argv.join(" ")); process.exit(1); }
}`,
  };

  test.each([
    ["a key in extraBody", model({ extraBody: { auth: { api_key: secret } } }), {}],
    ["a variable in extraBody", model({ extraBody: { user: "${WHO}" } }), { WHO: secret }],
    ["a key in a JSON text", http({ body: `{"q": "{{ input }}", "api_key": "${secret}"}` }), {}],
    ["a key in a form", http({ headers: form, body: `q={{ input }}&client_secret=${secret}` }), {}],
    ["a password with a brace", http({ body: { q: "{{ input }}", password: `a{${secret}` } }), {}],
    ["GITHUB_PAT", http({ headers: { "X-Access": "${GITHUB_PAT}" } }), { GITHUB_PAT: secret }],
    ["DB_PASS", http({ headers: form, body: { q: "{{ input }}", p: "${DB_PASS}" } }), { DB_PASS: `${secret}/+ é` }],
    ["a webhook", () => http({})("${ADDRESS}"), { ADDRESS: `SERVER/services/T01/B02/${secret}` }],
    ["an argument", command("--api-key", secret), {}],
    ["an argument after =", command(`--token=${secret}`), {}],
    ["DATABASE_URL", throwing, { DATABASE_URL: `postgres://app:${secret}@db/x`, SAY: `password ${secret}` }],
    [
      "a key of AWS",
      throwing,
      { AWS_SECRET_ACCESS_KEY: `/${secret}/K7MDENG+bPxRfi`, SAY: `/${secret}/K7MDENG+bPxRfi` },
    ],
  ])("%s", async (_, target, variables) => {
    const server = await serve(({ path, headers, text }) => {
      const echo = `${path} ${JSON.stringify(headers)} ${text}`;
      return text.includes("fine") ? { answer: echo, ...completion(echo) } : reply(400, { error: echo });
    });
    const cases = ["fine", "bad"].map((input) => ({ input, must_include: ["nothing"] }));
    const cwd = folder({ ...files, "suite.json": { cases, target: target(server.url) } });
    const env = JSON.parse(JSON.stringify(variables).replace("SERVER", server.url));
    const reports = ["html", "md", "csv", "jsonl", "xml"].flatMap((ending) => ["--report", `out.${ending}`]);
    const { all, json } = await run(cwd, env, ...reports);
    expect(json().answers).toMatchObject({ total: 2, errors: 1 });
    expect((await rowsOf(cwd))[0].answer).toContain("[hidden]");
    expect(written(cwd) + all).not.toContain(secret.slice(0, 8));
  });
});

describe("what makes another target or scorer", () => {
  async function setUp() {
    const server = await serve(({ body }) => (body.messages ? verdict(true) : { answer: "yes" }));
    const env = {
      SERVER: server.url,
      INDEX: "v1",
      JUDGE: "compatible:j",
      GITHUB_PAT: "first-4Zs9Bq7Lm",
      DB_PASS: "tulip",
    };
    const model = { id: "${JUDGE}", baseUrl: server.url, extraBody: { access: "${GITHUB_PAT}", index: "${INDEX}" } };
    const body = { q: "{{ input }}", index: "${INDEX}", access: "${GITHUB_PAT}", db: "${DB_PASS}" };
    const suite = {
      cases: ["a", "b"].map((input) => ({ input, reference: "yes" })),
      target: { http: { url: "${SERVER}", body } },
      scorers: [{ judge: { model } }],
    };
    return { server, env, cwd: folder({ "suite.json": suite }) };
  }
  const rotated = { GITHUB_PAT: "other-8Kd2Wx5Tn", DB_PASS: "daisy" };

  test("a new key does not, and another value of any other variable does", async () => {
    const { server, env, cwd } = await setUp();
    const id = (await run(cwd, env)).json().run;
    expect((await run(cwd, { ...env, ...rotated }, "--resume", id)).json().stored).toBeDefined();
    for (const change of [{ INDEX: "v2" }, { SERVER: `${server.url}/v2` }]) {
      const { code, stderr } = await run(cwd, { ...env, ...change }, "--resume", id);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/target has changed .*\$\{INDEX\}.* another value/s)]);
    }
    expect((await run(cwd, { ...env, JUDGE: "compatible:k" }, "--resume", id)).stderr).toContain('"judge" has changed');
    expect(written(cwd)).not.toMatch(/tulip|daisy|4Zs9Bq7Lm/);
  });

  test("shards are merged on the same terms", async () => {
    const { env, cwd } = await setUp();
    const shard = async (index, change) => (await run(cwd, { ...env, ...change }, "--shard", `${index}/2`)).json().run;
    const first = await shard(1, {});
    expect((await bareme(cwd, ["merge", first, await shard(2, rotated)])).code).toBe(0);
    const { code, stderr } = await bareme(cwd, ["merge", first, await shard(2, { INDEX: "v2" })]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("another value")]);
  });
});

test("a run of version 0.1 is scored again without copying the token that it stored", async () => {
  const cwd = folder();
  cpSync(join(root, "test/fixtures/format-1-targets/http"), cwd, { recursive: true });
  const suite = readFileSync(join(cwd, "suite.yaml"), "utf8");
  write(cwd, { "suite.yaml": suite.slice(0, suite.indexOf("  - retrieval")) });
  const env = { ASSISTANT_URL: "http://assistant.test", API_KEY: key, GITHUB_PAT: "fake-personal-access" };
  expect((await bareme(cwd, ["rescore", "unjudged.sqlite", "suite.yaml"], env)).code).toBe(0);
  expect(written(cwd)).not.toContain(env.GITHUB_PAT);
});
