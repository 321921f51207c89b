import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Secrets } from "../src/core/secrets.ts";
import { noteEnvironment } from "../src/suite/secrets.ts";
import { bareme } from "./support/command.ts";
import { completion, promptOf, serve } from "./support/server.ts";
import { runIn, suiteFor } from "./support/target.ts";

const runFiles = (cwd) =>
  readdirSync(join(cwd, ".bareme/runs"))
    .map((name) => readFileSync(join(cwd, ".bareme/runs", name), "latin1"))
    .join("\n");

function shown(env, text) {
  const secrets = new Secrets();
  noteEnvironment(env, secrets);
  return secrets.hide(text);
}

test.each([
  ["DATABASE_URL", "postgres://u:@@db/x", "1234#Hq92XwLz"],
  ["DATABASE_URL", "postgres://u:@@db/x", "12/p@ss?Hq92"],
  ["STORE", "root:@@tcp(db:3306)/x", "My5qLx83Pw"],
  ["STORE", "jdbc:oracle:thin:scott/@@db:1521/x", "Or4cLe92Xw"],
  ["ORACLE", "scott/@@//db/x", "Or4cLe92Xw"],
  ["ODBC", "Server=db;Password={@};Uid=bob", "a9X;b7Q}}k"],
  ["DB_PASSWORD", "@", ".Dt7x/Kq92Lw"],
  ["DB_PASSWORD", "@", "<Lt7xKq92Lw>"],
  ["DB_PASS_PROD", "@", "Pp7xKq93Lw"],
  ["DBPASS", "@", "Dp4sXq92Lw"],
  ["MOT_DE_PASSE", "@", "Dp4sXq92Lw"],
  ["DB_PASSWORD_PROD", "@", "correct-horse-battery"],
])("%s=%s hides %s", (name, form, password) => {
  const value = form.replace("@", password);
  expect(shown({ [name]: value }, `no ${value}`)).toBe(`no ${form.replace("@", "[hidden]")}`);
});

test.each([
  ["OPENAI_API_KEY", "not-needed"],
  ["DB_PASSWORD", "administrator"],
  ["NEXT_TOKEN", "ressources humaines"],
  ["PASS_THRESHOLD", "0.85"],
  ["DB_PASSWORD_FILE", "/run/secrets/db"],
  ["WORKFLOW_REF", "team/app/.github/workflows/ci.yml@main"],
  ["IMAGE_URL", "https://host:8080/team/app@v2"],
  ["HOME", "hf_hub_download_with_token and sk-learn-pipeline-example"],
])("%s=%s is left in a text", (name, value) => {
  expect(shown({ [name]: value }, `It is ${value}.`)).toBe(`It is ${value}.`);
});

test.each(["Dd8{{xQ92Lm", "Dd8{{ input }}{input}xQ92Lm", 'Dd8"\\n&a=+#{%xQ92Lm'])(
  "the variable %s is sent as it is, and never stored",
  async (password) => {
    const server = await serve(() => ({ answer: "Oui", ...completion("Oui") }));
    const form = { "content-type": "application/x-www-form-urlencoded" };
    const targets = [
      { http: { url: `${server.url}?p=\${P}`, headers: { "X-P": "${P}" }, body: { q: "{{ input }}", p: "${P}" } } },
      { http: { url: server.url, body: '{"q": "{{ input }}", "k": ${K}, "p": "${P}"}' } },
      { http: { url: server.url.replace("//", "//bob:${P}@"), headers: form, body: "q={{ input }}&p=${P}" } },
      { model: { id: "compatible:m", baseUrl: server.url }, prompt: "{{ input }} ${P}" },
    ];
    for (const target of targets) {
      const cwd = suiteFor(JSON.parse(JSON.stringify(target).replaceAll("${P}", "${DB_PASS}")), ["a"]);
      const run = await runIn(cwd, [], { DB_PASS: password, K: "[3]" });
      expect([run.code, /xQ92Lm/.test(run.all + runFiles(cwd))]).toEqual([0, false]);
    }
    const [plain, json, posted, model] = server.requests;
    const query = new URL(plain.path, server.url).searchParams;
    expect([query.get("p"), plain.headers["x-p"], plain.body.p]).toEqual(Array(3).fill(password));
    expect(json.body).toEqual({ q: "a", k: [3], p: password });
    expect(new URLSearchParams(posted.text).get("p")).toBe(password);
    expect(posted.headers.authorization).toBe(`Basic ${btoa(`bob:${password}`)}`);
    expect(promptOf(model)).toBe(`a ${password}`);
  },
);

test("a command's arguments are not stored, and another one is another target", async () => {
  const echo = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) =>
    console.log(JSON.stringify({ request: JSON.parse(line).request, answer: process.argv.slice(6).join(" ") })));`;
  const line = 'x --api-key Ka7xQ92Lm1 --password "Kb7x Q92Lm2" -H "Authorization: Bearer Kc7xQ92Lm3"';
  const rest = [line, "-u", "bob:Kd7xQ92Lm4", "--password", "-Ke7xQ92Lm5", "-pKf7xQ92Lm6"];
  const suiteWith = (word) =>
    suiteFor({ command: [process.execPath, "t.cjs", "--top-k", "5", "-p", word, ...rest] }, ["a"], { "t.cjs": echo });
  const cwd = suiteWith("tulipwood");
  const run = await runIn(cwd);
  expect(run.code).toBe(0);
  expect(runFiles(cwd)).toContain('"t.cjs","--top-k","5","-p","[hidden]"');
  expect(run.all + runFiles(cwd)).not.toMatch(/Q92Lm|tulipwood/);
  const resumed = await bareme(cwd, ["run", join(suiteWith("daisy"), "suite.json"), "--resume", run.json().run]);
  expect([resumed.code, resumed.stderr]).toEqual([2, expect.stringContaining("the target has changed")]);
});

test.each([
  [{ body: { q: "{{ input }}", password: 48291736 } }],
  [{ body: { q: "{{ input }}", credentials: { value: "Kq48291736x" } } }],
  [{ body: { q: "{{ input }}", with: [{ name: "api_key", value: "Kq48291736x" }] } }],
  [{ body: '{"q": "{{ input }}", "password": 48291736}' }],
  [{ headers: { "content-type": "text/xml" }, body: "<q>{{ input }}</q><a:password>Kq 48291736</a:password>" }],
])("the credential in %j is sent and not stored", async (request) => {
  const server = await serve(({ body }) => ({ answer: "Oui", echo: body }));
  const cwd = suiteFor({ http: { url: server.url, ...request } }, ["a"]);
  expect((await runIn(cwd)).code).toBe(0);
  expect(server.requests[0].text).toContain("48291736");
  expect(runFiles(cwd)).not.toContain("48291736");
});

test("a key that only the target knows fails its case, is not stored, and never passes later", async () => {
  const key = "ghp_16C7e42F292c6912E7710c838347Ae178B4a";
  const cases = [{ id: "a", input: "?", must_not_include: ["ghp_"] }];
  const files = { "t.mjs": `export default () => "It is ${key}.";` };
  const suite = {
    scorers: ["checks", { regex: { pattern: "C7.{20}", forbid: true } }],
    gates: [{ metric: "pass", min: 1 }],
  };
  const cwd = suiteFor({ module: "t.mjs" }, cases, files, suite);
  const run = await runIn(cwd);
  expect([run.code, run.answers.a]).toEqual([1, "It is [hidden]."]);
  const rescore = async (env) => (await bareme(cwd, ["rescore", run.json().run], env)).code;
  expect([await rescore({}), await rescore({ LEAKED_TOKEN: key })]).toEqual([3, 1]);
  expect((await runIn(cwd, ["--cache", "all"])).code).toBe(1);
  expect(run.all + runFiles(cwd)).not.toContain("292c6912");
});
