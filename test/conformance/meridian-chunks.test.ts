import { readdirSync, readFileSync } from "node:fs";
import MiniSearch from "minisearch";
import { expect, test } from "vitest";
import { readRows, run } from "../../src/index.ts";
import { folder } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** An assistant that cannot get generation wrong: it answers with its five best chunks, word for word. */
function copier(size) {
  const chunks = readdirSync(dataPath("meridian/corpus/md")).flatMap((source) => {
    const whole = readFileSync(dataPath("meridian/corpus/md", source), "utf8");
    return whole.match(new RegExp(`.{1,${size}}`, "gs")).map((text) => ({ source, text }));
  });
  const index = new MiniSearch({ fields: ["text"], processTerm: plain });
  index.addAll(chunks.map(({ text }, id) => ({ id, text })));
  return (question) => {
    const sources = index
      .search(question)
      .slice(0, 5)
      .map(({ id }) => chunks[id]);
    return { answer: sources.map(({ text }) => text).join("\n\n[...]\n\n"), sources };
  };
}

describeData("meridian", "retrieval or generation, on the Meridian set", () => {
  test("an assistant that copies its chunks fails by retrieval, and fact_recall follows the chunk size", async () => {
    const figures = [];
    for (const size of [200, 500, 1500]) {
      const options = { store: folder(), env: {} };
      const cases = dataPath("meridian/eval_set.yaml");
      const summary = await run({ cases, target: copier(size), scorers: ["checks", "retrieval"] }, options);
      const { pass, recall, fact_recall } = summary.metrics;
      figures.push({ size, pass: pass.mean, recall: recall.mean, facts: fact_recall.mean, ...summary.diagnoses });
      const rows = await readRows(summary.run, options);
      expect(rows.filter(({ diagnosis }) => diagnosis === "wrong_with_source").map(({ id }) => id)).toEqual([]);
    }
    process.stderr.write(`${figures.map((row) => JSON.stringify(row)).join("\n")}\n`);
    const [small, , large] = figures;
    expect(small.wrong_passage).toBeGreaterThanOrEqual(5);
    expect(large.facts - small.facts).toBeGreaterThan(0.1);
    expect(large.facts - small.facts).toBeGreaterThan(2 * (large.recall - small.recall));
  });
});
