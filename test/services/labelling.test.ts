import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, inBrowsers, region, texts } from "../support/browser.ts";
import { bareme, parseLines } from "../support/command.ts";
import { agentSuite } from "../support/transcripts.ts";
import { openViewer, twoRuns } from "../support/viewer.ts";

inBrowsers((visit) => {
  test("three cases are labelled by keyboard, each saved at once, and agreement shows only at the end", async () => {
    const { cwd, b } = await twoRuns();
    const { url, get } = await openViewer(cwd, b);
    const { page, complaints } = await visit(`${url}/label?size=3`);
    const { answers, file } = await get("batch", { run: b, size: 3 });
    const saved = () => parseLines(readFileSync(join(cwd, file), "utf8")).map(({ id, score }) => [id, score]);
    const expected = [];
    for (const [index, score] of [5, 2, 4].entries()) {
      await texts(page.getByRole("status")).toEqual([`Answer ${index + 1} of 3`]);
      expect(await region(page, "Question").textContent()).toContain(answers[index].input);
      expect(await page.getByRole("main").textContent()).not.toMatch(/Exact|Contredit|Agreement|Passed|Failed/);
      await page.keyboard.press(String(score));
      expected.push([answers[index].id, score]);
      await eventually(saved).toEqual(expected);
      if (index === 0) await page.reload();
    }
    await texts(region(page, "Agreement").getByRole("heading")).toEqual([
      expect.stringContaining("3 labels on 3 of 4"),
    ]);
    expect((await bareme(cwd, ["calibrate", b, "--labels", file, "--json"])).json().labelled).toBe(3);
    expect(complaints).toEqual([]);
  });

  test("a conversation is labelled on its whole transcript, with no mark of any scorer", async () => {
    const cwd = await agentSuite(["whole"]);
    await bareme(cwd, ["run", "suite.json"]);
    const { page } = await visit(`${(await openViewer(cwd, "latest")).url}/label`);
    const transcript = region(page, "Transcript");
    await texts(transcript.locator(".user .text")).toEqual(["Bonjour", "Déplacez-le à vendredi."]);
    await texts(transcript.locator(".call b")).toEqual(["move_booking", "move_booking", "charge_card"]);
    await texts(transcript.locator(".badge, .sign")).toEqual(["Grade the whole conversation", "Error"]);
  });
});
