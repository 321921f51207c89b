import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { caseIds, eventually, inBrowsers, region, texts } from "../support/browser.ts";
import { bareme, folder, start, write } from "../support/command.ts";
import { serve } from "../support/server.ts";
import { numberedSuite, rightAnswer, until } from "../support/suites.ts";
import { agentSuite, unruly } from "../support/transcripts.ts";
import { markup, openViewer, twoRuns } from "../support/viewer.ts";

inBrowsers((visit) => {
  async function expectMarkupToBeText(page) {
    const answer = region(page, "Answer");
    await texts(answer.locator(".text")).toEqual([markup]);
    await answer.getByRole("button", { name: "Show formatted" }).click();
    await texts(answer.locator("strong")).toEqual(["Gras"]);
    expect(await answer.textContent()).toContain('<script>document.title="ran"</script>');
    expect(await answer.locator("script, img, a").count()).toBe(0);
    await eventually(() => page.title()).toBe("markup · Barème");
  }

  test("a run opens, filters to its failures, and leads to a case and its trace", async () => {
    const { cwd, b } = await twoRuns();
    const { url, origin } = await openViewer(cwd);
    const { page, requests, complaints } = await visit(url);
    await texts(page.locator("tbody .badge")).toEqual(["Failed", "Failed"]);
    expect(await page.getByRole("figure", { name: "pass over time" }).locator("a").count()).toBe(2);
    await page.getByRole("row", { name: b }).click();
    await texts(region(page, "Gates").getByRole("status")).toEqual(["1 of 1 gate failed"]);
    await texts(region(page, "Headline").locator(".lead strong")).toEqual(["0.750"]);

    await page.getByRole("link", { name: "Failed 1" }).click();
    await caseIds(page).toEqual(["paie"]);
    await page.reload();
    await caseIds(page).toEqual(["paie"]);
    await page.getByRole("link", { name: "paie" }).click();
    await texts(region(page, "Answer").locator("mark")).toEqual(["27", "en espèces"]);
    await texts(region(page, "Retrieved").locator("li:has(.badge) code")).toEqual(["paie.md"]);
    await page.getByText("Raw reply of compatible:judge").click();
    expect(await region(page, "Scores").innerText()).toContain('{"reason":"Contredit la référence","score":2}');

    const trace = region(page, "Trace");
    await trace.locator("summary", { hasText: "retrieve" }).filter({ hasText: "function" }).click();
    await trace.locator("summary", { hasText: "compatible:judge" }).click();
    expect(await trace.innerText()).toMatch(/La paie part le 27.*10 tokens in, 5 out.*Sent as user.*en espèces/s);

    await page.goto(`${origin}/#/runs/${b}/cases/markup`);
    await expectMarkupToBeText(page);
    expect(
      requests.filter((address) => ![url, `${origin}/`].includes(address) && !address.startsWith(`${origin}/api/`)),
    ).toEqual([]);
    expect(complaints).toEqual([]);
  });

  test("the keyboard alone searches, opens cases, moves between them and switches the theme", async () => {
    const { cwd } = await twoRuns();
    const { page } = await visit((await openViewer(cwd, "latest")).url);
    await caseIds(page).toHaveLength(5);
    await page.keyboard.press("/");
    await page.keyboard.type("vous");
    await caseIds(page).toEqual(["congés/1 ?#%", "paie"]);
    for (const key of ["Enter", "j", "Enter"]) await page.keyboard.press(key);
    await texts(page.locator("h1, .stepper span")).toEqual(["congés/1 ?#%", "1 of 2"]);
    await page.keyboard.press("j");
    await texts(page.locator("h1, .stepper span")).toEqual(["paie", "2 of 2"]);
    await page.keyboard.press("Escape");
    await caseIds(page).toEqual(["congés/1 ?#%", "paie"]);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(247, 247, 245)");
    await page.getByRole("button", { name: "Switch theme" }).press("Enter");
    await page.reload();
    expect(await background()).toBe("rgb(17, 18, 22)");
  });

  test("two runs are compared, regressions first, with their differences marked", async () => {
    const { cwd } = await twoRuns();
    const { page, complaints } = await visit((await openViewer(cwd, "latest")).url);
    await page.getByRole("main").getByRole("link", { name: "Compare" }).click();
    await texts(page.locator("article > header .badge")).toEqual(["Regressed", "Fixed"]);
    await texts(page.locator("del, ins")).toEqual(["par virement", "en espèces", "大阪", "東京"]);
    await page.getByRole("link", { name: "Swap the runs" }).click();
    await texts(page.locator("del, ins")).toEqual(["東京", "大阪", "en espèces", "par virement"]);
    expect(complaints).toEqual([]);
  });

  test("a run appears, fills in and ends without a reload", async () => {
    const held = [];
    const { cwd } = await numberedSuite({
      size: 3,
      answer: (number) => new Promise((go) => held.push(() => go(rightAnswer(number)))),
    });
    const { page } = await visit((await openViewer(cwd)).url);
    await page.getByText("No run yet").waitFor();
    start(cwd, ["run", "suite.json"]);
    await until(() => held.length === 3);
    await page.getByRole("row", { name: "Running" }).click();
    const progress = () => texts(region(page, "Gates").getByRole("status"));
    await progress().toEqual(["0 of 3 answers done"]);
    held.pop()();
    await progress().toEqual(["1 of 3 answers done"]);
    await page.getByRole("link", { name: "Passed 1" }).waitFor();
    for (const go of held) go();
    await texts(page.locator(".heading .badge")).toEqual(["Finished"]);
    await texts(page.locator("#cases .badge")).toEqual(["Passed", "Passed", "Passed"]);
  });

  test("an unknown run and a viewer that has stopped are explained", async () => {
    const { url, child } = await openViewer(folder());
    const { page } = await visit(`${url}#/runs/absent%E9`);
    await texts(page.getByRole("alert")).toEqual([expect.stringContaining('There is no run "absent')]);
    await page.getByRole("link", { name: "Back to the start" }).click();
    await page.getByText("No run yet").waitFor();
    child.kill();
    await texts(page.getByRole("alert")).toEqual([expect.stringContaining("Is bareme view still running?")]);
  });

  test("the token leaves the address, serves other tabs, and never goes to another port", async () => {
    const { cwd, b } = await twoRuns();
    const [viewer, second, neighbour] = [await openViewer(cwd, b), await openViewer(folder()), await serve(() => ({}))];
    const context = (await visit("about:blank")).page.context();
    async function tab(url) {
      const page = await context.newPage();
      await page.goto(url);
      return page;
    }
    const address = `${viewer.origin}/#/runs/${b}`;
    const early = await tab(address);
    await texts(early.getByRole("alert")).toEqual([expect.stringMatching(/needs its token.*bareme view printed/)]);

    const first = await tab(viewer.url);
    await caseIds(first).toHaveLength(5);
    expect(first.url()).toBe(address);
    await caseIds(early).toHaveLength(5);
    await (await tab(second.url)).getByText("No run yet").waitFor();
    await caseIds(await tab(`${viewer.origin}/?token=outdated#/runs/${b}`)).toHaveLength(5);
    await first.reload();
    await caseIds(first).toHaveLength(5);

    await tab(neighbour.url);
    expect(neighbour.requests.length).toBeGreaterThan(0);
    expect(JSON.stringify(neighbour.requests.map(({ headers }) => headers))).not.toContain(viewer.token);
    expect(await context.cookies()).toEqual([]);
  });

  test.each(["viewer", "HTML report"])("the %s opens a conversation on what failed", async (kind) => {
    const cwd = await agentSuite(["long", "argument", "unruly", "mute", "whole"]);
    await bareme(cwd, ["run", "suite.json", "--report", "r.html"]);
    const url = kind === "viewer" ? (await openViewer(cwd, "latest")).url : pathToFileURL(join(cwd, "r.html")).href;
    const { page, complaints } = await visit(url);
    await page.getByRole("searchbox").fill("export_all");
    await texts(page.locator("#cases .texts > *")).toEqual([
      "Exportez tout.",
      "Voilà.",
      "Turn 149 of 200: the answer is wrong",
    ]);
    await page.getByRole("searchbox").fill("");
    await page.getByRole("link", { name: "argument", exact: true }).click();
    const open = page.locator(".turn[open]");
    await texts(open.locator(".call .badge")).toEqual(["Wrong argument", "Expected", "Error"]);
    await texts(open.locator(".difference")).toEqual(['day is "mardi", expected "vendredi"']);

    await page.getByRole("link", { name: "Next case" }).click();
    await texts(page.locator("h1, .stack > .card:first-child > header h2")).toEqual([
      "whole",
      "The whole conversation",
    ]);
    await page.getByRole("link", { name: "Next case" }).click();
    await texts(open.locator("> summary strong")).toEqual(["Turn 149"]);
    await open.getByText("export_all").click();
    await texts(open.locator("pre")).toEqual(["{}", expect.stringContaining("1,100,009 characters left out")]);
    await page.getByText("Turns 1–145: 145 passed").click();
    await eventually(() => page.locator(".turn").count()).toBe(150);

    await page.getByRole("link", { name: "Next case" }).click();
    await texts(page.locator(".ending .badge")).toEqual(["The simulated user failed, not the target"]);
    await page.getByRole("link", { name: "Next case" }).click();
    await texts(open.locator(".user .text, .call b")).toEqual([unruly, unruly]);
    expect([await page.locator("main img").count(), complaints]).toEqual([0, []]);
  });

  test("two transcripts are compared on the turn that failed", async () => {
    const cwd = await agentSuite(["禁止"]);
    const agent = readFileSync(join(cwd, "agent.mjs"), "utf8");
    for (const tool of ["get_policy", "cancelBooking"]) {
      write(cwd, { "agent.mjs": agent.replace("cancelBooking", tool) });
      await bareme(cwd, ["run", "suite.json"]);
    }
    const { page } = await visit((await openViewer(cwd, "latest")).url);
    await page.getByRole("main").getByRole("link", { name: "Compare" }).click();
    await texts(page.locator("article .turn[open] .call b")).toEqual(["get_policy", "cancelBooking"]);
  });

  test("the HTML report works from disk, asks for nothing, and shows markup as text", async () => {
    const { cwd } = await twoRuns();
    await bareme(cwd, ["report", "latest", "--out", "report.html"]);
    const url = pathToFileURL(join(cwd, "report.html")).href;
    const { page, requests, complaints } = await visit(url);
    await caseIds(page).toEqual(["congés/1 ?#%", "paie", "東京", "markup", "panne"]);
    await page.getByRole("link", { name: "Failed 1" }).click();
    await caseIds(page).toEqual(["paie"]);
    await page.goBack();
    await page.getByRole("searchbox").fill("GRAS");
    await caseIds(page).toEqual(["markup"]);
    await page.getByRole("link", { name: "markup" }).click();
    await expectMarkupToBeText(page);
    expect(await region(page, "Trace").textContent()).toContain("retrieve");
    // Firefox does not count the reading of the file itself as a request.
    expect([requests.filter((address) => address !== url), complaints]).toEqual([[], []]);
  });
});
