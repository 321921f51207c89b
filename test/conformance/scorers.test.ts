import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { citedArticles } from "../../src/scorers/references/articles.ts";
import { bareme, folder, jsonLines, parseLines, rowsOf } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";

const read = (...parts) => readFileSync(dataPath(...parts), "utf8");

function suiteOf(cases, answers, scorers) {
  return folder({
    "suite.json": { name: "public", cases: "cases.jsonl", target: { recorded: "answers.jsonl" }, scorers },
    "cases.jsonl": jsonLines(cases),
    "answers.jsonl": jsonLines(answers),
  });
}

async function meansOf(cwd) {
  const run = await bareme(cwd, ["run", "suite.json", "--json"]);
  expect(run.code, run.all).toBe(0);
  return Object.fromEntries(Object.entries(run.json().metrics).map(([name, { mean }]) => [name, mean?.toFixed(4)]));
}

describeData("trec_eval", "retrieval metrics", () => {
  const table = (name) =>
    read("trec_eval", name)
      .trim()
      .split("\n")
      .map((line) => line.trim().split(/\s+/));

  test.each([
    [{}, { recall: "set_recall", precision: "set_P", mrr: "recip_rank", ndcg: "ndcg", map: "map" }],
    ...[10, 100, 1000].map((k) => [
      { k },
      { recall: `recall_${k}`, precision: `P_${k}`, ndcg: `ndcg_cut_${k}`, map: `map_cut_${k}` },
    ]),
  ])("equal trec_eval's to four decimals with %j", async (options, theirNames) => {
    const [judgments, results] = [table("qrels.test"), table("results.test")];
    const topics = [...new Set(judgments.map(([topic]) => topic))];
    const cases = topics.map((id) => ({
      id,
      input: `topic ${id}`,
      sources: judgments.filter(([topic, , , grade]) => topic === id && grade > 0).map((row) => row[2]),
    }));
    results.sort((a, b) => b[4] - a[4] || (a[2] < b[2] ? 1 : -1));
    const answers = topics.map((id) => ({
      id,
      answer: "",
      sources: results.filter(([topic]) => topic === id).map((row) => row[2]),
    }));
    const theirs = new Map(table("out.test.a").map(([name, , value]) => [name, value]));
    const expected = Object.fromEntries(Object.entries(theirNames).map(([ours, name]) => [ours, theirs.get(name)]));
    expect(await meansOf(suiteOf(cases, answers, [{ retrieval: options }]))).toMatchObject(expected);
  });
});

describeData("meridian", "checks on Meridian's recorded answers", () => {
  test("find the refusals and the required phrases that its own tool found", async () => {
    const answers = parseLines(read("meridian", "answers-sample.jsonl"));
    const { questions } = parse(read("meridian", "eval_set.yaml"));
    const cases = answers.map(({ id }) => questions.find((question) => question.id === id));
    const cwd = suiteOf(cases, answers, ["checks", "retrieval"]);
    expect((await meansOf(cwd)).recall).toBe("0.9375");
    const rows = await rowsOf(cwd);
    // q41 opens by saying that the documents lack the procedure, then goes on: its tool saw no refusal there.
    const refusals = answers.map((row) => row.refusal_detected || row.id === "q41");
    expect(rows.map(({ scores }) => scores.refused === 1)).toEqual(refusals);
    const complete = rows.filter(({ scores }, index) => "contains" in scores && answers[index].keyword_ratio === 1);
    expect(complete.length).toBeGreaterThan(10);
    expect(complete.filter(({ scores }) => scores.contains !== 1)).toEqual([]);
  });
});

describeData("les-audits", "three real legal answers", () => {
  const responses = () => JSON.parse(read("les-audits", "results_openai_gpt-4o.json")).map((row) => row.response);

  test("have all five headings", async () => {
    const headings = [
      "Action Requise",
      "Délai Légal",
      "Documents Obligatoires",
      "Impact Financier",
      "Conséquences Non-Conformité",
    ];
    const answers = responses().map((answer, index) => ({ id: `q${index}`, answer }));
    const cases = answers.map(({ id }) => ({ id, input: id }));
    expect((await meansOf(suiteOf(cases, answers, [{ headings }]))).format).toBe("1.0000");
  });

  test("give up their articles, each with its code", () => {
    const articles = citedArticles(responses()[0].slice(responses()[0].indexOf("• **Action")));
    expect(articles).toEqual([
      { number: "1134", code: "Code civil" },
      { number: "L441-1", code: "Code de commerce" },
      { number: "1353", code: "Code civil" },
      { number: "1231-5", code: "Code civil" },
      { number: "L442-1", code: "Code de commerce" },
    ]);
  });
});
