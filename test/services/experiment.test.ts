import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { inBrowsers, region } from "../support/browser.ts";
import { bareme } from "../support/command.ts";
import { chunksAndPrompts } from "../support/experiment.ts";
import { openViewer } from "../support/viewer.ts";

inBrowsers((visit) => {
  test("an experiment's page is reached from its runs, and its report shows the same", async () => {
    const { cwd, id, runs, compare } = await chunksAndPrompts();
    const { page, complaints } = await visit((await openViewer(cwd, id)).url);
    const verdict = () => region(page, "Verdict").textContent();
    const chart = page.getByRole("figure", { name: "pass against cost" });

    async function expectExperiment() {
      expect(await verdict()).toContain("chunk=1500 prompt=strict and chunk=500 prompt=strict cannot be told apart");
      const unbeaten = await chart.locator("a.unbeaten strong").allTextContents();
      expect(unbeaten).toEqual(["chunk=1500 prompt=strict", "chunk=500 prompt=strict", "chunk=200 prompt=strict"]);
      const [best, cheaper] = await Promise.all([0, 1].map((index) => chart.locator("a").nth(index).boundingBox()));
      expect([best.x > cheaper.x, best.y < cheaper.y]).toEqual([true, true]);
      expect(await page.getByRole("row", { name: "prompt: lax → strict" }).textContent()).toContain("+0.233");
    }

    await expectExperiment();
    await chart.getByRole("link", { name: "chunk=500 prompt=strict" }).click();
    await page.getByRole("link", { name: "Experiment", exact: true }).waitFor();
    expect(page.url()).toContain(`#/runs/${runs[3]}`);
    await page.getByRole("link", { name: "Experiment", exact: true }).click();
    await expectExperiment();
    await page.getByRole("link", { name: "Barème" }).click();
    await page
      .getByRole("row", { name: "chunk=200 prompt=lax in an experiment" })
      .getByText("in an experiment")
      .click();
    await expectExperiment();

    await compare("--out", "board.html");
    await page.goto(pathToFileURL(join(cwd, "board.html")).href);
    await expectExperiment();
    await bareme(cwd, ["compare", runs[0], runs[1], "--out", "pair.html"]);
    await page.goto(pathToFileURL(join(cwd, "pair.html")).href);
    expect(await verdict()).toContain("B is better on pass: +0.233");
    expect(complaints).toEqual([]);
  });
});
