import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, inBrowsers, region, texts } from "../support/browser.ts";
import { bareme, parseLines, write } from "../support/command.ts";
import { chatSuite } from "../support/conversations.ts";
import { serveJudge } from "../support/judge.ts";
import { runToLabel } from "../support/labelling.ts";
import { agentSuite } from "../support/transcripts.ts";
import { openViewer, twoRuns } from "../support/viewer.ts";

const phone = { viewport: { width: 375, height: 667 } };
const button = (page, name) => page.getByRole("button", { name, exact: true });
const isAt = (page, text) => texts(page.locator(".progress").getByRole("status")).toEqual([text]);
const isRater = (page, name) => texts(page.locator(".rater bdi, .moves bdi")).toEqual([name, name]);
const ready = (page) => page.locator('.grades [aria-disabled="false"]').first().waitFor();

async function sign(page, name) {
  const box = page.getByRole("textbox", { name: "Rater" });
  await box.fill(name);
  await box.press("Enter");
}

/** Presses a key once the answer that is named takes grades. */
async function press(page, place, key) {
  await isAt(page, `Answer ${place}`);
  await ready(page);
  await page.keyboard.press(key);
}

async function isOnScreen(locator) {
  const [{ x, y, width, height }, screen] = [await locator.boundingBox(), locator.page().viewportSize()];
  return x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height;
}

/** Gives the page's timers to the test, which then says how much time goes by between two presses. */
async function stopTime(page) {
  await page.evaluate(() => {
    const timers = new Map();
    let [now, count] = [0, 1e6];
    const [set, clear] = [setTimeout, clearTimeout];
    window.setTimeout = (run, ms) => (ms > 200 ? timers.set(++count, [now + ms, run]) && count : set(run, ms));
    window.clearTimeout = (id) => timers.delete(id) || clear(id);
    window.pass = (ms) => {
      now += ms;
      for (const [id, [due, run]] of timers) if (due <= now && timers.delete(id)) run();
    };
  });
  return (ms) => page.evaluate((ms) => window.pass(ms), ms);
}

inBrowsers((visit) => {
  async function labelAs(name, { viewer }, query = "", options = {}) {
    const visited = await visit(`${viewer.url}/label${query}`, options);
    await sign(visited.page, name);
    await texts(visited.page.locator(".rater bdi")).toEqual([name]);
    return visited;
  }

  test("three cases are labelled by keyboard, each saved at once, and agreement shows only at the end", async () => {
    const { cwd, b } = await twoRuns();
    const viewer = await openViewer(cwd, b);
    const { page, complaints } = await labelAs("A", { viewer }, "?size=3");
    const { answers, file } = await viewer.get("batch", { run: b, size: 3 });
    const saved = () => parseLines(readFileSync(join(cwd, file), "utf8")).map(({ id, score }) => [id, score]);
    const expected = [];
    for (const [index, score] of [5, 2, 4].entries()) {
      await isAt(page, `Answer ${index + 1} of 3`);
      expect(await region(page, "Question").textContent()).toContain(answers[index].input);
      expect(await page.getByRole("main").textContent()).not.toMatch(/Exact|Contredit|Agreement|Passed|Failed/);
      await press(page, `${index + 1} of 3`, String(score));
      expected.push([answers[index].id, score]);
      await isAt(page, index < 2 ? `Answer ${index + 2} of 3` : "This batch is done");
      expect(saved()).toEqual(expected);
      if (index === 0) await page.reload();
    }
    await texts(region(page, "Agreement").getByRole("heading")).toEqual([
      expect.stringContaining("3 labels on 3 of 4"),
    ]);
    expect((await bareme(cwd, ["calibrate", b, "--labels", file, "--json"])).json().labelled).toBe(3);
    expect(complaints).toEqual([]);
  });

  test("a double click, a double tap, a burst of presses and a held key each give one grade", async () => {
    const labelling = await runToLabel({ size: 7 });
    const { page } = await labelAs("A", labelling);
    await ready(page);
    const pass = await stopTime(page);
    const { x, y } = await button(page, "4").boundingBox();
    const { mouse, keyboard } = page;
    await mouse.move(x + 9, y + 9);
    async function click(clickCount) {
      await mouse.down({ clickCount });
      await mouse.up({ clickCount });
    }
    const gestures = [
      { first: () => click(1), again: () => click(1), pauses: [300] },
      { first: () => keyboard.press("3"), again: () => keyboard.press("3"), pauses: [500, 500, 500] },
      { first: () => keyboard.down("5"), again: () => keyboard.down("5"), pauses: [1000], end: "5" },
      {
        first: () =>
          button(page, "4")
            .focus()
            .then(() => keyboard.down("Enter")),
        again: () => keyboard.down("Enter"),
        pauses: [1000],
        end: "Enter",
      },
      { first: () => keyboard.down("2"), again: () => keyboard.down("2"), pauses: [1000], end: "2" },
    ];
    for (const [index, { first, again, pauses, end }] of gestures.entries()) {
      await first();
      await isAt(page, `Answer ${index + 2} of 7`);
      for (const pause of pauses) {
        await pass(pause);
        await again();
      }
      if (end) await keyboard.up(end);
      await pass(1000);
      await ready(page);
    }
    await button(page, "1").dblclick();
    await isAt(page, "Answer 7 of 7");
    expect(labelling.saved()).toEqual([4, 3, 5, 4, 2, 1].map((score, index) => [index + 1, score, "A"]));
  });

  test("the focus carries no grade to the next answer, so Space scrolls it", async () => {
    const labelling = await runToLabel();
    const { page } = await labelAs("A", labelling);
    const gestures = [
      () => button(page, "4").click(),
      () => button(page, "4").dblclick(),
      () => button(page, "4").press("Enter"),
    ];
    for (const [index, grade] of gestures.entries()) {
      await ready(page);
      await grade();
      await press(page, `${index + 2} of 4`, "Enter");
      await page.keyboard.press("Space");
      await eventually(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
    }
    await press(page, "4 of 4", "1");
    await isAt(page, "This batch is done");
    expect(labelling.saved().map(([, score]) => score)).toEqual([4, 4, 4, 1]);
  });

  test.each([
    [{ scale: [1, 10] }, ["10", "1"], { score: 2 }],
    [{ scale: [0, 100] }, ["100", "75"], { score: 2 }],
    [{ scale: [0, 1], passAt: 0.5 }, ["0.7", "1"], { score: 1 }],
    [{ scale: undefined, labels: "correctness", passAt: 0.5 }, ["0.5", "1"], { verdict: "partial" }],
  ])(
    "a grade of several characters is shown as it is typed, and given by Enter: %j",
    async (judge, grades, verdict) => {
      const labelling = await runToLabel({ size: 2, judges: [judge], verdict });
      const { page } = await labelAs("A", labelling);
      await ready(page);
      await page.keyboard.type("101\n");
      await texts(page.locator(".entry")).toEqual(["101 not taken: there is no such grade."]);
      for (const [index, grade] of grades.entries()) {
        await page.keyboard.type(`${grade}9`);
        await page.keyboard.press("Backspace");
        await texts(page.locator(".entry b")).toEqual([grade]);
        await press(page, `${index + 1} of 2`, "Enter");
      }
      await isAt(page, "This batch is done");
      expect(labelling.saved().map(([, score]) => score)).toEqual(grades.map(Number));
    },
  );

  test("a correction is taken at once on the answer just graded, and a press that is not taken says so", async () => {
    const labelling = await runToLabel();
    labelling.store([[2, 3, "A"]]);
    const { page } = await labelAs("A", labelling);
    await ready(page);
    await stopTime(page);
    await page.keyboard.press("1");
    await isAt(page, "Answer 3 of 4");
    await page.keyboard.press("4");
    await texts(page.locator(".entry")).toEqual(["4 not taken: it came too soon."]);
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("5");
    await eventually(labelling.saved).toEqual([
      [2, 3, "A"],
      [1, 5, "A"],
    ]);
  });

  test("a move and a correction during a slow save are honoured", async () => {
    const labelling = await runToLabel();
    const { page } = await labelAs("A", labelling);
    await press(page, "1 of 4", "3");
    await isAt(page, "Answer 2 of 4");
    await page.evaluate(() => {
      const [send, held] = [fetch, new Promise((resolve) => Object.assign(window, { release: resolve }))];
      window.fetch = (...request) => held.then(() => send(...request));
    });
    await press(page, "2 of 4", "1");
    await page.keyboard.press("2");
    await texts(page.locator(".entry")).toEqual(["2 not taken: a grade was being saved."]);
    for (const key of ["ArrowLeft", "5", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
    await isAt(page, "Answer 4 of 4");
    await page.evaluate(() => window.release());
    await press(page, "4 of 4", "4");
    await eventually(labelling.saved).toEqual([
      [1, 3, "A"],
      [2, 5, "A"],
      [4, 4, "A"],
    ]);
  });

  test("an arrow does not change the metric once its list has been used", async () => {
    const labelling = await runToLabel({ judges: [{}, { name: "tone" }] });
    const { page } = await labelAs("A", labelling, "?metric=tone");
    const list = page.getByRole("combobox", { name: "Metric" });
    await list.focus();
    await list.selectOption("quality");
    await press(page, "1 of 4", "ArrowDown");
    await eventually(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
    // As when the list is opened, and closed on the same metric.
    await list.press("ArrowDown");
    await press(page, "1 of 4", "3");
    await eventually(labelling.saved).toEqual([[1, 3, "A"]]);
  });

  test("no grade is given without a name, the first one after it is kept, and the name is remembered", async () => {
    const { viewer, saved } = await runToLabel();
    const { page } = await visit(`${viewer.url}/label`);
    await sign(page, "  ");
    expect(await page.locator(".grades").count()).toBe(0);
    await page.getByRole("textbox", { name: "Rater" }).fill("Rater 1");
    await button(page, "Start").click();
    await button(page, "4").click();
    await isAt(page, "Answer 2 of 4");

    const later = await page.context().newPage();
    await later.goto(viewer.url);
    await later.getByRole("link", { name: "Label" }).click();
    await isRater(later, "Rater 1");
    await isAt(later, "Answer 2 of 4");

    const { page: elsewhere } = await visit(`${viewer.url}/label`);
    await button(elsewhere, "Rater 1").waitFor();
    await sign(elsewhere, "RATER1");
    await isRater(elsewhere, "Rater 1");
    await press(elsewhere, "2 of 4", "5");
    await eventually(saved).toEqual([
      [1, 4, "Rater 1"],
      [2, 5, "Rater 1"],
    ]);
  });

  test("grades go to the rater who is shown, after Back, a reload, a link and a change in another tab", async () => {
    const labelling = await runToLabel({ size: 6 });
    const { page } = await labelAs("A", labelling, "?size=3");
    await press(page, "1 of 3", "1");
    await isAt(page, "Answer 2 of 3");
    const other = await page.context().newPage();
    await other.goto(page.url());
    await isRater(other, "A");

    await page.bringToFront();
    await page.getByRole("link", { name: "Next batch" }).click();
    await page.getByRole("button", { name: "Change rater" }).click();
    await sign(page, "B");
    await page.goBack();
    await texts(page.locator(".stepper span")).toEqual(["1 of 2"]);
    await isRater(page, "B");
    await press(page, "1 of 3", "5");
    await isAt(page, "Answer 2 of 3");

    await other.bringToFront();
    await other.reload();
    await isRater(other, "A");
    await press(other, "2 of 3", "2");
    await isAt(other, "Answer 3 of 3");
    expect(labelling.saved()).toEqual([
      [1, 1, "A"],
      [1, 5, "B"],
      [2, 2, "A"],
    ]);

    await other.goto(`${other.url()}&rater=B`);
    await eventually(() => other.getByRole("textbox", { name: "Rater" }).inputValue()).toBe("B");
    await button(other, "A").click();
    await isRater(other, "A");
  });

  test("labels without a name become a rater's only when they say so", async () => {
    const labelling = await runToLabel();
    labelling.store([[1, 5]]);
    const { page } = await labelAs("B", labelling);
    await button(page, "Not mine, or not sure").click();
    await press(page, "1 of 4", "3");
    await isAt(page, "Answer 2 of 4");
    await page.getByRole("button", { name: "Change rater" }).click();
    await sign(page, "A");
    await button(page, "All mine").click();
    await isAt(page, "Answer 2 of 4");
    expect(labelling.saved()).toEqual([
      [1, 5, "A"],
      [1, 3, "B"],
    ]);
  });

  test("a second rater's agreement shows only the answers that they have labelled", async () => {
    const labelling = await runToLabel();
    labelling.store([1, 2, 3, 4].map((number) => [number, 5, "A"]));
    const { page } = await labelAs("B", labelling, "?size=1");
    await press(page, "1 of 1", "4");
    await texts(region(page, "Widest disagreements").locator(".excerpt.quiet")).toEqual([
      `Reason ${labelling.answers[0].id}.`,
    ]);
    const corrected = region(page, "Corrected score");
    expect(await corrected.locator("table").count()).toBe(0);
    await corrected.getByRole("button").click();
    await corrected.getByText("The judge alone").waitFor();
  });

  test.each([1280, 375])("at %i px, each answer opens at its top, with the grades and their legend", async (width) => {
    const { page } = await labelAs("A", await runToLabel({ size: 100 }), "?size=100", {
      viewport: { width, height: 667 },
    });
    await ready(page);
    await page.evaluate(() => scrollTo(0, 900));
    await page.keyboard.press("3");
    await isAt(page, "Answer 2 of 100");
    const legend = page.getByText("1 is the worst and 5 the best. The pass mark is 4.");
    for (const part of [region(page, "Question").locator(".text"), legend, button(page, "1"), button(page, "5")]) {
      expect(await isOnScreen(part)).toBe(true);
    }
    const [answer, grades] = [region(page, "Answer").locator(".text"), region(page, "Your grade")];
    expect((await grades.boundingBox()).y - (await answer.boundingBox()).y).toBeGreaterThan(100);
    expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
    expect(await region(page, "What the judge was told").textContent()).toContain("1 (wholly wrong)");
  });

  test("a grade that is not saved says so on screen, and is kept until it is", async () => {
    const labelling = await runToLabel();
    const { page } = await labelAs("A", labelling, "?size=2", phone);
    await ready(page);
    write(labelling.cwd, { [labelling.file]: "{ broken" });
    await page.evaluate(() => scrollTo(0, 900));
    await page.keyboard.press("4");
    const alert = page.getByRole("alert");
    await texts(alert.locator("strong")).toEqual([`Not saved: 4 on quality for ${labelling.answers[0].id}, by A.`]);
    expect(await isOnScreen(alert)).toBe(true);
    await isAt(page, "Answer 1 of 2");

    labelling.store([[4, 1, "B"]]);
    await page.getByRole("link", { name: "Next batch" }).click();
    await page.reload();
    await button(page, "Try again").click();
    await eventually(() => alert.count()).toBe(0);
    await ready(page);
    expect(labelling.saved().at(-1)).toEqual([1, 4, "A"]);

    labelling.viewer.child.kill();
    await labelling.viewer.ended;
    await page.keyboard.press("5");
    await texts(alert).toEqual([expect.stringMatching(/Not saved: 5.*Is bareme view still running/)]);
    await button(page, "Discard").click();
    await eventually(() => alert.count()).toBe(0);
  });

  test("the keys work after each control of the header", async () => {
    const labelling = await runToLabel({ size: 12, judges: [{}, { name: "tone" }] });
    const { page } = await labelAs("A", labelling, "?metric=tone");
    for (const [name, value] of [
      ["Metric", "quality"],
      ["Batch size", "10"],
    ]) {
      await page.getByRole("combobox", { name }).focus();
      await page.getByRole("combobox", { name }).selectOption(value);
    }
    await press(page, "1 of 10", "2");
    await press(page, "2 of 10", "ArrowRight");
    await press(page, "3 of 10", "5");
    await isAt(page, "Answer 4 of 10");
    await page.getByRole("link", { name: "Next batch" }).click();
    await press(page, "1 of 2", "1");
    await eventually(labelling.saved).toEqual([
      [1, 2, "A"],
      [3, 5, "A"],
      [11, 1, "A"],
    ]);
  });

  test("the mouse alone corrects the last grade, an earlier one, and one of a finished batch", async () => {
    const labelling = await runToLabel({ size: 3 });
    const { page } = await labelAs("A", labelling);
    async function grade(place, name) {
      await isAt(page, `Answer ${place} of 3`);
      await button(page, name).click();
    }
    await grade(1, "1");
    await button(page, "Correct it").click();
    await texts(page.locator('.grades [aria-pressed="true"]')).toEqual(["1"]);
    await grade(1, "2");
    await grade(2, "1");
    await isAt(page, "Answer 3 of 3");
    await button(page, "Answer 1: 2").click();
    await grade(1, "3");
    await grade(3, "1");
    await button(page, "Go back to your grades").click();
    await button(page, "Previous answer").click();
    await grade(2, "5");
    await isAt(page, "This batch is done");
    expect(labelling.saved()).toEqual([
      [1, 3, "A"],
      [3, 1, "A"],
      [2, 5, "A"],
    ]);
  });

  test("a conversation is labelled on its whole transcript, with no mark of any scorer", async () => {
    const cwd = await agentSuite(["whole"]);
    await bareme(cwd, ["run", "suite.json"]);
    const { page } = await labelAs("A", { viewer: await openViewer(cwd, "latest") });
    const transcript = region(page, "Transcript");
    await texts(transcript.locator(".user .text")).toEqual(["Bonjour", "Déplacez-le à vendredi."]);
    await texts(transcript.locator(".call b")).toEqual(["move_booking", "move_booking", "charge_card"]);
    await texts(transcript.locator(".badge, .sign")).toEqual(["Grade the whole conversation", "Error"]);
    expect(await region(page, "Reference").textContent()).toMatch(/Must include: "remboursé".*Turn 1 · Must include/s);
    expect(await page.locator("mark").count()).toBe(0);
  });

  test.each([
    [
      "the last answer",
      { messages: ["user", "assistant", "user"].map((role) => ({ role, content: "Hi" })), criterion: "Is kind" },
    ],
    ["the whole conversation", { turns: ["hello"], criterion: "Is kind" }],
    ["the last answer", { turns: ["hello", { input: "hello", criterion: "Is kind" }] }],
  ])("the rater is asked to grade %s, as the judge was, for %j", async (part, testCase) => {
    const judge = await serveJudge(() => JSON.stringify({ reason: "Fine.", pass: true }));
    const suite = { target: { module: "agent.mjs" }, scorers: [{ judge: { model: judge.model() } }] };
    const cwd = chatSuite(suite, [{ id: "a", ...testCase }], {
      "agent.mjs": 'export default () => "Hello";',
    });
    await bareme(cwd, ["run", "suite.json"]);
    const { page } = await labelAs("A", { viewer: await openViewer(cwd, "latest") });
    await texts(region(page, "Transcript").locator("> .badge")).toEqual([`Grade ${part}`]);
  });
});
