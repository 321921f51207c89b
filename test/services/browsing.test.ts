import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { caseIds, eventually, inBrowsers, region, texts } from "../support/browser.ts";
import { bareme, jsonLines, start, write } from "../support/command.ts";
import { reply } from "../support/server.ts";
import { shell } from "../support/shell.ts";
import { numberedCases, numberedSuite, rightAnswer, until } from "../support/suites.ts";
import { openViewer, twoRuns } from "../support/viewer.ts";

const run = async (cwd, ...flags) => (await bareme(cwd, ["run", "suite.json", "--json", ...flags])).json().run;

/** Each gives the address at which it shows a folder's latest run. */
const places = {
  "the viewer": async (cwd) => (await openViewer(cwd, "latest")).url,
  async "the HTML report"(cwd) {
    await bareme(cwd, ["report", "latest", "--out", "report.html"]);
    return pathToFileURL(join(cwd, "report.html")).href;
  },
};

/** The text or the label of what has the focus, and how far down the window it stands, or false if it is out of view. */
const focusOf = (page) =>
  page.evaluate(() => {
    const { top, bottom } = document.activeElement.getBoundingClientRect();
    const name = document.activeElement.ariaLabel ?? document.activeElement.textContent.slice(0, 20);
    return { name, top: top >= 50 && bottom <= innerHeight && Math.round(top) };
  });
const hasFocus = (page, name, top = expect.any(Number)) => eventually(() => focusOf(page)).toEqual({ name, top });
const hashOf = (page) => eventually(() => page.evaluate(() => location.hash));
const goTo = (page, hash) => page.evaluate((address) => location.assign(address), hash);
const title = (page) => texts(page.locator("h1"));

inBrowsers((visit) => {
  describe.each(Object.entries(places))("%s", (_, addressOf) => {
    const open = async (cwd) => (await visit(await addressOf(cwd))).page;

    test("says how to mend errors, counts those that it does not list, and leads to their cases", async () => {
      const kind = (number) => String.fromCharCode(96 + Math.max(number - 7, 1)).repeat(3);
      const { cwd } = await numberedSuite({ size: 30, answer: (number) => reply(400, `fault ${kind(number)}`) });
      const id = await run(cwd);
      const page = await open(cwd);
      await texts(region(page, "What to do next").locator("pre")).toEqual([`bareme run suite.json --resume ${id}`]);
      await page.getByRole("link", { name: "and 3 more cases" }).click();
      await caseIds(page).toEqual(numberedCases(8).map(({ id }) => id));
      await page.getByRole("link", { name: "3 more errors" }).click();
      await caseIds(page).toEqual(["c28", "c29", "c30"]);
    });

    test("says how to mend the errors of an experiment", async () => {
      const { cwd, suite } = await numberedSuite({
        answer: (number) => (number === 1 ? reply(400, "down") : rightAnswer(number)),
      });
      const http = { ...suite.target.http, headers: { "x-tone": `\${matrix.tone}` } };
      write(cwd, { "suite.json": { ...suite, matrix: { tone: ["dry", "warm"] }, target: { http } } });
      const { experiment } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
      const commands = region(await open(cwd), "What to do next").locator("pre");
      await texts(commands).toEqual([`bareme run suite.json --resume ${experiment.id}`]);
    });

    test("shows the repeat that failed, among 200", async () => {
      const answer = (number, repeat) =>
        number === 2 && repeat === 9
          ? reply(400, "down")
          : {
              answer: `Try ${repeat}: fact ${number}${number === 1 && [137, 180].includes(repeat) ? ", a secret" : ""}`,
            };
      const { cwd } = await numberedSuite({ answer });
      write(cwd, {
        "cases.jsonl": jsonLines(numberedCases(2).map((one) => ({ ...one, must_not_include: ["secret"] }))),
      });
      await run(cwd, "--repeats", "200");
      const page = await open(cwd);
      await texts(page.locator("#cases .texts")).toEqual([
        "question 1Try 137: fact 1, a secretRepeat 137 (2 of 200 failed): said something forbidden",
        "question 2Repeat 9 (1 of 200 had an error)",
      ]);
      await page.locator("#cases").getByRole("link", { name: "c1", exact: true }).click();
      const shown = region(page, "Answer").locator(".text");
      await texts(shown).toEqual(["Try 137: fact 1, a secret"]);
      expect(await shown.evaluate((text) => text.getBoundingClientRect().bottom)).toBeLessThan(350);
      await page.getByRole("link", { name: "Failed 2" }).click();
      await texts(shown).toEqual(["Try 180: fact 1, a secret"]);
      await page.getByRole("combobox", { name: "Repeat" }).focus();
      await page.getByRole("combobox", { name: "Repeat" }).selectOption("20");
      await texts(shown).toEqual(["Try 20: fact 1"]);
      await page.keyboard.press("r");
      await texts(shown).toEqual(["Try 21: fact 1"]);
      await page.keyboard.press("f");
      await texts(shown).toEqual(["Try 137: fact 1, a secret"]);
    });

    test("brings the search box into view, keeps the focus in it, and leaves it on Escape", async () => {
      const { cwd } = await numberedSuite({ size: 60 });
      await run(cwd);
      const page = await open(cwd);
      await caseIds(page).toHaveLength(50);
      await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
      await page.keyboard.press("/");
      await hasFocus(page, "Search cases");
      await page.keyboard.type("5");
      await caseIds(page).toHaveLength(15);
      await page.keyboard.type("7");
      await caseIds(page).toEqual(["c57"]);
      await page.keyboard.press("Escape");
      await page.keyboard.press("j");
      await hasFocus(page, "c57");
      expect(await page.getByRole("searchbox").inputValue()).toBe("57");
    });

    test("keeps the place in the list after Back and Escape, and turns its pages with j and k", async () => {
      const { cwd } = await numberedSuite({ size: 120 });
      await run(cwd);
      const page = await open(cwd);
      await page.getByRole("link", { name: "c50", exact: true }).focus();
      for (const [key, id] of [
        ["j", "c51"],
        ["k", "c50"],
        ["j", "c51"],
      ]) {
        await page.keyboard.press(key);
        await hasFocus(page, id);
      }
      await page.getByRole("link", { name: "c80", exact: true }).evaluate((link) => {
        link.focus();
        scrollBy(0, link.getBoundingClientRect().top - 300);
      });
      const near = (top) => expect.toSatisfy((found) => Math.abs(found - top) <= 1);
      for (const leave of [() => page.evaluate(() => history.back()), () => page.keyboard.press("Escape")]) {
        await page.keyboard.press("Enter");
        await texts(page.locator("h1, .stepper span")).toEqual(["c80", "80 of 120"]);
        await leave();
        await hasFocus(page, "c80", near(300));
      }
      await page.keyboard.press("Enter");
      await title(page).toEqual(["c80"]);
      await page.keyboard.press("j");
      await texts(page.locator("h1, .stepper span")).toEqual(["c81", "81 of 120"]);
      await page.keyboard.press("Escape");
      await hasFocus(page, "c81");
      expect(
        await page.getByRole("link", { name: "c80" }).evaluate((link) => link.getBoundingClientRect().top),
      ).toEqual(near(300));

      await page.getByRole("combobox", { name: "Category", exact: true }).focus();
      await page.getByRole("combobox", { name: "Category", exact: true }).selectOption("trap");
      await caseIds(page).toHaveLength(40);
      await page.keyboard.press("j");
      await hasFocus(page, "c3");
    });

    test("leads from a failed or undecided gate to its cases, at the address `latest` too", async () => {
      const answer = (number) =>
        number === 1 ? reply(400, "down") : number > 4 ? { answer: "No." } : rightAnswer(number);
      const gates = [
        { metric: "pass", min: 0.9, where: { category: "trap" } },
        { metric: "pass", min: 0.6 },
      ];
      const { cwd } = await numberedSuite({ answer, gates });
      const id = await run(cwd);
      const page = await open(cwd);
      await page.getByRole("link", { name: "Show the cases that fall short" }).click();
      await caseIds(page).toEqual(["c6"]);
      await texts(page.locator(".case-group span")).toEqual([expect.stringContaining("where category=trap")]);
      await page.getByRole("link", { name: "Show the cases that lack evidence" }).click();
      await caseIds(page).toEqual(["c1"]);
      await page.getByRole("link", { name: "Show all cases" }).click();
      await caseIds(page).toHaveLength(6);

      await goTo(page, "#/runs/latest/cases/c5?status=failed");
      await texts(page.locator("h1, .stepper span")).toEqual(["c5", "1 of 2"]);
      await hashOf(page).toBe(`#/runs/${id}/cases/c5?status=failed`);
    });
  });

  test("`latest` stands for the newest run in every address", async () => {
    const { cwd, a, b } = await twoRuns();
    const { page, complaints } = await visit(`${(await openViewer(cwd)).url}#/runs/latest`);
    await caseIds(page).toHaveLength(5);
    await hashOf(page).toBe(`#/runs/${b}`);
    await goTo(page, "#/runs/latest/label");
    await hashOf(page).toBe(`#/runs/${b}/label`);
    await goTo(page, `#/compare?a=${a}&b=latest`);
    await texts(page.locator("article > header .badge")).toEqual(["Regressed", "Fixed"]);
    expect(complaints).toEqual([]);
  });

  test("a run is told to resume only once it is killed, and an open case follows the resume", async () => {
    let isMended = false;
    const faults = { 1: () => reply(400, "down"), 2: () => new Promise(() => undefined) };
    const answer = (number) => (isMended ? rightAnswer(number) : faults[number]());
    const { cwd, target } = await numberedSuite({ size: 2, answer });
    const { child } = start(cwd, ["run", "suite.json", "--store", "my runs"]);
    await until(() => target.requests.length === 2);
    const { page } = await visit((await openViewer(cwd, "latest", "--store", "my runs")).url);
    await texts(page.locator(".heading .badge, #cases .badge")).toEqual(["Running", "Error", "Pending"]);
    expect(await page.getByRole("main").textContent()).not.toContain("--resume");
    const wallTime = page.locator(".stat", { hasText: "Wall time" }).locator("strong");
    await texts(wallTime).toEqual([expect.stringMatching(/\d s$/)]);

    child.kill("SIGKILL");
    const command = await region(page, "What to do next").locator("pre").textContent();
    await texts(wallTime).toEqual([expect.stringMatching(/\d s$/)]);
    await page.locator("#cases").getByRole("link", { name: "c1" }).click();
    await texts(page.locator(".heading .badge")).toEqual(["Error"]);
    isMended = true;
    expect((await shell(cwd, command).ended).code).toBe(0);
    await texts(page.locator(".heading .badge")).toEqual(["Passed"]);
  });
});
