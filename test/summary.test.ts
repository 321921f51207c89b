import { join } from "node:path";
import Libsql from "libsql";
import { expect, test } from "vitest";
import { bareme, jsonLines, write } from "./support/command.ts";
import { reply } from "./support/server.ts";
import { numberedCases, numberedSuite, rightAnswer, until, verdict } from "./support/suites.ts";

/** The summary that a run keeps must be the one that its steps give. */
async function runAndCheck(cwd, ...flags) {
  const summary = (await bareme(cwd, ["run", "suite.json", "--json", ...flags])).json();
  const report = async () => (await bareme(cwd, ["report", "latest", "--format", "json"])).json();
  expect(summary).toEqual(await report());
  const database = new Libsql(join(cwd, ".bareme/runs", `${summary.run}.sqlite`));
  database.exec("drop table digest");
  database.close();
  expect(summary).toEqual(await report());
  return summary;
}

test("a late answer, a late verdict and a resumed error each count once in a long run's summary", async () => {
  let [judged, broken] = [0, true];
  const { cwd } = await numberedSuite({
    size: 320,
    repeats: 2,
    async answer(number, repeat) {
      if (number === 30 && repeat === 2) await until(() => judged > 250);
      if (number === 31 && !broken) await until(() => judged > 500);
      return broken && number % 2 === 1 ? reply(200, { error: "no answer" }) : rightAnswer(number % 8 ? number : 0);
    },
    async judge(number) {
      if (++judged && number === 60) await until(() => judged > 280);
      return verdict(true);
    },
  });
  expect((await runAndCheck(cwd)).metrics.pass).toMatchObject({ mean: 0.75, scored: 320, errors: 320, pending: 0 });
  broken = false;
  expect((await runAndCheck(cwd, "--resume")).metrics.pass).toMatchObject({ mean: 0.875, scored: 640, errors: 0 });
});

test("a metric that only the last answer brings is in a long run's summary", async () => {
  const { cwd } = await numberedSuite({
    scorers: ["retrieval"],
    answer: (number) => ({ ...rightAnswer(number), sources: number < 250 ? ["a"] : { vector: ["a"], keyword: ["b"] } }),
  });
  write(cwd, { "cases.jsonl": jsonLines(numberedCases(250).map(({ question }) => ({ question, sources: ["a"] }))) });
  expect((await runAndCheck(cwd)).metrics["recall.keyword"]).toMatchObject({ mean: 0, scored: 1, skipped: 249 });
});
