import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, jsonLines, rowsOf, write } from "./support/command.ts";
import { completion, promptOf, reply, serve } from "./support/server.ts";
import { figuresOf, numberedCases, numberedSuite, rightAnswer, verdict } from "./support/suites.ts";

const run = (cwd, ...flags) => bareme(cwd, ["run", "suite.json", "--json", ...flags]);
const shard = (cwd, share, ...flags) => run(cwd, "--shard", share, "--store", `shards/${share[0]}`, ...flags);
const merge = (cwd, ...args) => bareme(cwd, ["merge", ...args, "--json"]);
const messages = ({ code, json }) => [code, ...json().problems.map(({ message }) => message)];
const outcomes = async (cwd, name) =>
  (await rowsOf(cwd, name)).map(({ id, repeat, answer, scores }) => [id, repeat, answer, scores]);

test("merged shards give the summary, rows, exit code and reports of an unsharded run", async () => {
  const { cwd } = await numberedSuite({
    size: 20,
    repeats: 2,
    answer: (number, repeat) => (number === 4 ? reply(400, {}) : rightAnswer((number + repeat) % 7 ? number : 0)),
    judge: (number) => verdict(number % 5 > 0),
    gates: [
      { metric: "pass", min: 0.9 },
      { metric: "contains", where: { category: "trap" }, min: 0.5 },
    ],
  });
  const [whole] = await Promise.all([run(cwd), ...["1/3", "2/3", "3/3"].map((share) => shard(cwd, share))]);
  const merged = await merge(cwd, "shards/3", "shards/1", "shards/2", "--report", "results.xml");

  expect([whole.code, merged.code]).toEqual([1, 1]);
  expect(figuresOf(merged.json())).toEqual(figuresOf(whole.json()));
  for (const key of ["usage", "answers", "unstable", "errors", "selection", "models"]) {
    expect(merged.json()[key]).toEqual(whole.json()[key]);
  }
  expect(await outcomes(cwd, merged.json().run)).toEqual(await outcomes(cwd, whole.json().run));
  expect(readFileSync(join(cwd, "results.xml"), "utf8")).toContain("<testsuites");
});

test("shards from other folders and servers merge, an empty one too, and the result resumes and scores again", async () => {
  let down = true;
  const respond = (request) => {
    if (request.body.model === "j-1") return verdict(true);
    const [number] = /\d+/.exec(promptOf(request));
    return down && number === "3" ? reply(401, {}) : completion(`It is fact ${number}.`);
  };
  const servers = await Promise.all([1, 2, 3, 4].map(() => serve(respond)));
  const machines = servers.map(({ url: baseUrl }) =>
    folder({
      "suite.json": {
        cases: "cases.jsonl",
        target: { model: { id: "compatible:m-1", baseUrl } },
        scorers: ["checks", { judge: { model: { id: "compatible:j-1", baseUrl } } }],
      },
      "cases.jsonl": jsonLines(numberedCases(5)),
    }),
  );
  const [cwd] = machines;
  const shards = await Promise.all(machines.map((machine, index) => shard(machine, `${index + 1}/4`, "--limit", "3")));
  expect(shards.map(({ code }) => code)).toEqual([0, 0, 3, 0]);
  for (const machine of machines) cpSync(join(machine, "shards"), join(cwd, "artifacts"), { recursive: true });

  const merged = await merge(cwd, "artifacts");
  expect(merged.code).toBe(3);
  expect(merged.json()).toMatchObject({ cases: 3, answers: { pending: 1 }, metrics: { pass: { scored: 2 } } });
  expect(merged.json().stopped).toContain("shard 3/4 is unfinished");
  expect(merged.stderr).toContain(`--resume ${merged.json().run}`);

  down = false;
  servers[0].requests.length = 0;
  const resumed = await run(cwd, "--resume", merged.json().run);
  expect([resumed.code, resumed.json().metrics.pass.scored, servers[0].requests.length]).toEqual([0, 3, 2]);
  expect((await bareme(cwd, ["rescore", "latest", "--json"])).json().metrics.pass).toMatchObject({
    scored: 3,
    errors: 0,
  });
});

test("a missing or doubled shard is named, and what is no shard is refused", async () => {
  const { cwd } = await numberedSuite();
  const [whole] = await Promise.all([run(cwd), shard(cwd, "1/3"), shard(cwd, "3/3")]);
  expect(messages(await merge(cwd, "shards"))).toEqual([2, "shard 2/3 is missing"]);
  expect(messages(await merge(cwd, "shards/1", "shards/1"))).toEqual([
    2,
    expect.stringContaining("shard 1/3 is given more than once"),
    "shards 2/3, 3/3 are missing",
  ]);
  expect(messages(await merge(cwd, "shards", whole.json().run))).toEqual([2, "this run is not a shard"]);
  expect(messages(await merge(cwd, ".bareme"))).toEqual([2, "there is no shard in .bareme"]);
  expect(messages(await merge(cwd, "cases.jsonl"))).toEqual([2, "this is not a Barème run file"]);
});

test("shards of a different suite, options or cases are refused, with what differs", async () => {
  const { cwd, suite } = await numberedSuite({ gates: [{ metric: "pass", min: 0.9 }] });
  await shard(cwd, "1/2");
  const refusal = async (store, ...flags) => {
    await run(cwd, "--store", store, ...flags);
    return messages(await merge(cwd, "shards", store)).join(" ");
  };
  expect(await refusal("a", "--shard", "2/3", "--repeats", "2")).toMatch(
    /^2 .*repeats is 1 there and 2 here, the number of shards is 2 there and 3 here/,
  );
  write(cwd, { "suite.json": { ...suite, gates: [{ metric: "pass", min: 0.5 }] } });
  expect(await refusal("b", "--shard", "2/2")).toMatch(/^2 .*different suite.*gates.1.min is 0.9 there and 0.5 here/);
  // The edited case is in the first shard, where the second's file does not show it.
  write(cwd, { "suite.json": suite, "cases.jsonl": jsonLines(numberedCases(6)).replace("fact 1", "fact one") });
  expect(await refusal("c", "--shard", "2/2")).toBe("2 shard 2/2 was taken from different cases than shard 1/2");
});

test("a baseline gate blocks the same regression, sharded or not", async () => {
  let broken = false;
  const { cwd, suite } = await numberedSuite({
    size: 12,
    answer: (number) => rightAnswer(broken && number === 5 ? 0 : number),
  });
  expect((await bareme(cwd, ["baseline", "suite.json"])).code).toBe(0);
  write(cwd, { "suite.json": { ...suite, gates: [{ baseline: "baseline.json" }] } });
  broken = true;
  const [whole] = await Promise.all([run(cwd), shard(cwd, "1/2"), shard(cwd, "2/2")]);
  const merged = await merge(cwd, "shards");
  expect([merged.code, merged.json().gates[0].regressed]).toEqual([1, ["c5"]]);
  expect(figuresOf(merged.json())).toEqual(figuresOf(whole.json()));
});

test("a drop that shows only in the total is left undecided by merge, and a resume decides it as a whole run does", async () => {
  let worse = false;
  const { cwd, suite } = await numberedSuite({
    size: 40,
    answer: (number, repeat) => rightAnswer(worse && (number + repeat) % 2 === 0 ? 0 : number),
  });
  await bareme(cwd, ["baseline", "suite.json"]);
  write(cwd, { "suite.json": { ...suite, gates: [{ baseline: "baseline.json" }] } });
  worse = true;
  const [whole] = await Promise.all([run(cwd), shard(cwd, "1/2"), shard(cwd, "2/2")]);
  const merged = await merge(cwd, "shards");
  expect([whole.code, merged.code]).toEqual([1, 3]);
  expect(merged.stderr).toMatch(new RegExp(`To resume: bareme run .*suite.json.? --resume ${merged.json().run}`));
  expect(figuresOf((await run(cwd, "--resume", merged.json().run)).json())).toEqual(figuresOf(whole.json()));
  expect(merged.stderr).toMatch(/in one step: bareme merge shards --suite .*suite.json/);
  const finished = await merge(cwd, "shards", "--suite", "suite.json");
  expect([finished.code, figuresOf(finished.json())]).toEqual([1, figuresOf(whole.json())]);
  expect((await merge(cwd, "shards", "--suite", "mistyped.json")).code).toBe(2);
});
