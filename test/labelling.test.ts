import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, parseLines } from "./support/command.ts";
import { openViewer, twoRuns } from "./support/viewer.ts";

test("labels are blind, checked, replaced when a rater changes their mind, and read by calibrate", async () => {
  const { cwd, b: run } = await twoRuns();
  const { get, send, origin } = await openViewer(cwd);
  const batch = await get("batch", { run });
  expect(JSON.stringify(batch)).not.toMatch(/Contredit|Exact|"status"/);
  const put = ({ id, repeat, answer_hash }, rest) =>
    send("/api/label", {
      method: "PUT",
      headers: { origin },
      body: JSON.stringify({ run, metric: "quality", id, repeat, answer_hash, ...rest }),
    });
  await Promise.all(batch.answers.map((answer) => put(answer, { score: 5, rater: "A" })));
  const paie = batch.answers.find(({ id }) => id === "paie");
  await put(paie, { score: 2, rater: "a" });
  for (const wrong of [
    { score: 6 },
    { score: "5" },
    { score: 5, answer_hash: "0" },
    { score: 5, metric: "../other" },
  ]) {
    expect((await put(paie, wrong)).status).toBe(400);
  }
  const rows = parseLines(readFileSync(join(cwd, batch.file), "utf8"));
  expect(rows).toHaveLength(4);
  expect(rows.at(-1)).toEqual({ id: "paie", score: 2, repeat: 1, rater: "a", answer_hash: paie.answer_hash });
  expect((await get("batch", { run, rater: "A" })).answers.map(({ given }) => given).sort()).toEqual([2, 5, 5, 5]);
  expect((await get("batch", { run, rater: "B" })).answers.filter((one) => "given" in one)).toEqual([]);
  const calibration = (await bareme(cwd, [...batch.command.split(" ").slice(1), "--json"])).json();
  expect(calibration).toMatchObject({ labelled: 4, agreement: 1 });
  expect(calibration).toMatchObject(await get("agreement", { run }));
});
