import { expect, test } from "vitest";
import { eventually, inBrowsers, region, texts } from "../support/browser.ts";
import { bareme, write } from "../support/command.ts";
import { chatSuite, serveChat } from "../support/conversations.ts";
import { completion } from "../support/server.ts";
import { openViewer, twoRuns } from "../support/viewer.ts";

const question = `${"育児休業中の社会保険料はどうなりますか。".repeat(8)}\nAnd the last line?`;

inBrowsers((visit) => {
  test("runs are told apart by the model that was asked for, and a question is read whole", async () => {
    const server = await serveChat((_, { body }) => ({
      ...completion(body.model === "large" ? "right" : "off"),
      model: "one-name-for-all",
    }));
    const suite = (id, more = {}) => ({
      name: "hr",
      cases: "cases.jsonl",
      target: { model: { ...server.spec, id, ...more } },
      gates: [{ metric: "pass", min: 1 }],
    });
    const cwd = chatSuite({}, [{ input: question, must_include: ["right"] }]);
    const runs = [];
    for (const one of [
      suite("compatible:large"),
      ...[0, 1].map((temperature) => suite("compatible:small", { temperature })),
    ]) {
      write(cwd, { "suite.json": one });
      runs.push((await bareme(cwd, ["run", "suite.json", "--json"])).json().run);
    }
    const { page, complaints } = await visit((await openViewer(cwd)).url);
    await texts(page.locator("tbody .wide")).toEqual(["compatible:small", "compatible:small", "compatible:large"]);
    await page.getByRole("link", { name: "Compare the last two" }).click();
    await texts(page.locator(".picker li", { hasText: "temperature" })).toEqual(["temperature 0", "temperature 1"]);

    const picker = page.getByRole("combobox", { name: "Run A" });
    expect((await picker.locator("option").allTextContents()).slice(1)).toEqual([
      expect.stringMatching(/^compatible:small · pass 0\.000 · Failed · .*\d\d:\d\d/),
      expect.stringMatching(/^compatible:large · pass 1\.000 · Passed · .*\d\d:\d\d/),
    ]);
    await picker.selectOption(runs[0]);
    await texts(region(page, "Side A").locator("p > *")).toEqual(["Passed", "pass 1.000", "compatible:large"]);

    await texts(page.locator("article > header .badge")).toEqual(["Regressed"]);
    const shown = page.locator("article > header .text");
    expect(await shown.innerText()).toBe(question);
    const hidden = await shown.evaluate((box) => [
      box.scrollWidth - box.clientWidth,
      box.scrollHeight - box.clientHeight,
    ]);
    expect([hidden, complaints]).toEqual([[0, 0], []]);
  });

  test("the metric and the tab outlast a change of runs, and another suite is explained", async () => {
    const { cwd, a, b, answers, runWith } = await twoRuns();
    const third = (await runWith(answers)).run;
    const cases = [{ input: "Is it lawful?", must_include: ["yes"] }];
    write(cwd, { "legal.json": { name: "legal", cases, target: { module: "./assistant.mjs" } } });
    const legal = (await bareme(cwd, ["run", "legal.json", "--json"])).json().run;
    const { url, origin } = await openViewer(cwd);
    const { page } = await visit(url, { viewport: { width: 1000, height: 500 } });
    await page.goto(`${origin}/#/compare?a=${a}&b=${b}&metric=quality&change=regressed`);
    async function expectRegressed(id) {
      await texts(page.locator("article h3")).toEqual([id]);
      expect(await region(page, "Verdict").textContent()).toContain("on quality");
      expect(await page.evaluate(() => scrollY)).toBe(0);
    }
    await expectRegressed("paie");
    for (const id of ["東京", "paie"]) {
      await page.getByRole("link", { name: "Swap the runs" }).click();
      await expectRegressed(id);
    }
    const picker = page.getByRole("combobox", { name: "Run B" });
    await picker.selectOption(third);
    await texts(region(page, "Verdict").locator("code")).toEqual([`bareme run suite.json --resume ${third}`]);
    await expectRegressed("paie");
    await texts(region(page, "Side B").locator("p > *")).toEqual(["Failed", "pass 0.750", "1 error"]);

    await picker.selectOption(legal);
    await texts(page.getByRole("alert")).toEqual([expect.stringContaining("different suites (assistant, legal)")]);
    const fallback = page.getByRole("link", { name: "Use the default metric" });
    expect(await fallback.count()).toBe(0);
    await page.goto(`${origin}/#/compare?a=${a}&b=${b}&metric=gone`);
    await fallback.click();
    await eventually(() => region(page, "Verdict").textContent()).toContain("on pass");
  });
});
