import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bareme, folder } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";

async function verify(edit = (text) => text) {
  const cwd = folder({
    "set.yaml": edit(readFileSync(dataPath("meridian/eval_set.yaml"), "utf8")),
    "suite.json": {
      name: "meridian",
      cases: "set.yaml",
      corpus: dataPath("meridian/corpus/md"),
      target: { recorded: dataPath("meridian/answers-sample.jsonl") },
      scorers: ["checks", "retrieval"],
    },
  });
  const { code, json } = await bareme(cwd, ["verify", "suite.json", "--json"]);
  return { code, ...json() };
}

describeData("meridian", "verifying the Meridian set", () => {
  test("finds 65 questions, 25 documents and no error", async () => {
    const { problems, ...result } = await verify();
    expect(result).toMatchObject({ code: 0, cases: 65, documents: 25, categories: { unanswerable: 6 } });
    expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
  });

  test("reports a renamed source, a changed fact and a doubled id at once", async () => {
    const { code, problems } = await verify((text) =>
      text
        .replace("[PR-QA-MRD-009]", "[PR-QA-MRD-0009]")
        .replace('["15 jours"]', '["16 jours"]')
        .replace("id: q05", "id: q04"),
    );
    expect(code).toBe(2);
    expect(problems.filter(({ severity }) => severity === "error")).toMatchObject([
      { line: 39, id: "q01", fix: 'did you mean "PR-QA-MRD-009"?' },
      { line: 55, id: "q03", message: expect.stringContaining('"16 jours"') },
      { line: 71, id: "q04", message: "duplicate id: line 63 has it too" },
    ]);
  });
});
