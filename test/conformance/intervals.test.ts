import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { seeded } from "../../bench/gate-simulation.ts";
import { meanOf, Sample } from "../../src/results/statistics.ts";
import { parseLines } from "../support/command.ts";
import { dataPath, describeData } from "../support/data.ts";

const draws = 10_000;

/** Each judge's grades of each model's answers. */
function populations() {
  return ["augmxnt__shisa-gamma-7b-v1", "unsloth__phi-4"].flatMap((model) => {
    const rows = parseLines(readFileSync(dataPath(`elyza/five-judges/${model}.jsonl`), "utf8"));
    return Object.keys(rows[0].scores).map((judge) => rows.map(({ scores }) => scores[judge]).filter(Number.isFinite));
  });
}

function coverage(grades, size, random) {
  const truth = meanOf(grades);
  let covered = 0;
  for (let draw = 0; draw < draws; draw++) {
    const sample = Sample.of(Array.from({ length: size }, () => grades[Math.floor(random() * grades.length)]));
    const { low, high } = sample.interval([1, 5]);
    if (low <= truth && truth <= high) covered++;
  }
  return covered / draws;
}

describeData("elyza", "intervals on real grades", () => {
  test.each([10, 15, 20, 30, 50, 100])("from %i cases, every judge's mean is covered 94 times in 100", (size) => {
    const random = seeded(size);
    expect(Math.min(...populations().map((grades) => coverage(grades, size, random)))).toBeGreaterThanOrEqual(0.94);
  });
});
