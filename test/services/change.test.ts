import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { inBrowsers, region, texts } from "../support/browser.ts";
import { changingSuite, wrongAnswer } from "../support/changing.ts";
import { markup, openViewer } from "../support/viewer.ts";

inBrowsers((visit) => {
  test("a run's page and its HTML report open on the change, with the earlier answer beside the new one", async () => {
    const suite = await changingSuite({ size: 6 });
    suite.answer({ 1: wrongAnswer, 2: wrongAnswer });
    await suite.baseline();
    suite.answer({ 1: wrongAnswer, 6: { answer: markup } });
    await suite.run("--report", "report.html");
    const { url } = await openViewer(suite.cwd, "latest");
    for (const address of [url, pathToFileURL(join(suite.cwd, "report.html")).href]) {
      const { page, complaints } = await visit(address);
      const change = region(page, "What changed");
      await texts(page.locator("main h2").first()).toEqual(["1 regressed, 1 fixed, 1 known"]);
      await texts(region(page, "Before").locator(".text")).toEqual(["It is fact 6."]);
      expect(await region(page, "Now").textContent()).toContain('<script>document.title="ran"</script>');
      await texts(change.locator("pre")).toEqual(["bareme baseline suite.json --only id=c2"]);
      await texts(change.locator("li a")).toEqual(["c2"]);
      await change.locator("summary", { hasText: "1 known" }).click();
      await texts(change.locator("li a")).toEqual(["c2", "c1"]);

      const metrics = region(page, "Metrics");
      await texts(metrics.locator("tbody th")).toEqual(["pass", "contains"]);
      await metrics.getByRole("button", { name: "Show all 3" }).click();
      await texts(metrics.locator("tbody th")).toEqual(["pass", "contains", "refused"]);
      await change.getByRole("link", { name: "c6" }).click();
      await texts(page.locator("h1")).toEqual(["c6"]);
      expect(complaints).toEqual([]);
    }
  });

  test("a run without gates is shown as finished", async () => {
    const suite = await changingSuite({ size: 1, gates: [] });
    suite.answer({ 1: wrongAnswer });
    await suite.run();
    const { page } = await visit((await openViewer(suite.cwd, "latest")).url);
    await texts(page.locator(".heading .badge")).toEqual(["Finished"]);
    await texts(region(page, "Gates").getByRole("status")).toEqual([expect.stringMatching(/nothing was gated/i)]);
  });
});
