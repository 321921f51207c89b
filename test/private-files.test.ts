import { chmodSync, copyFileSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bareme, folder, root } from "./support/command.ts";
import { laeProject } from "./support/legal.ts";
import { shell } from "./support/shell.ts";
import { numberedSuite, rightAnswer, until, verdict } from "./support/suites.ts";
import { openViewer, twoRuns } from "./support/viewer.ts";

const modeOf = (...path) => (statSync(join(...path)).mode & 0o777).toString(8);
const modesIn = (path) =>
  Object.fromEntries(readdirSync(path, { recursive: true }).map((name) => [name, modeOf(path, name)]));
const unmasked = (cwd, line) => shell(cwd, `umask 0; ${line}`);

describe.skipIf(process.platform === "win32")("whatever the umask", () => {
  test("a run and SQLite's files are private while it is written, and again when an open one is resumed", async () => {
    const { cwd, target } = await numberedSuite({ size: 1, answer: () => new Promise(() => undefined) });
    const store = join(cwd, "shared");
    mkdirSync(store);
    chmodSync(store, 0o775);
    for (const [index, flag] of ["", "--resume"].entries()) {
      const { child, ended } = unmasked(cwd, `bareme run suite.json --store shared ${flag}`);
      await until(() => target.requests.length > index);
      const modes = Object.entries(modesIn(store)).map(([name, mode]) => `${name.replace(/^[^.]+/, "")} ${mode}`);
      const ofRun = modes.filter((entry) => entry.startsWith(".sqlite")).sort();
      expect(ofRun).toEqual([".sqlite 600", ".sqlite-shm 600", ".sqlite-wal 600", ".sqlite.lock 600"]);
      if (!flag) expect(modes.filter((entry) => !entry.endsWith(" 600"))).toEqual([]);
      child.kill("SIGKILL");
      await ended;
      for (const name of readdirSync(store)) chmodSync(join(store, name), 0o644);
    }
    expect(modeOf(store)).toBe("775");
  });

  test("the store, its proofs, its pairs and a label sheet are private, and what is published is not", async () => {
    const { cwd, judge } = await numberedSuite({ size: 2, answer: rightAnswer, judge: () => verdict(true) });
    for (const line of [
      "bareme baseline suite.json --report .bareme-reports/junit.xml",
      "bareme prove suite.json",
      `bareme compare latest latest --judge compatible:j-1 --judge-url ${judge.url}`,
      "bareme calibrate latest --sample 2 --out sheet.csv",
    ]) {
      await unmasked(cwd, line).ended;
    }
    const stored = Object.entries(modesIn(join(cwd, ".bareme")));
    const folders = stored.filter(([name]) => !name.includes("."));
    expect(Object.fromEntries(folders)).toMatchObject({ runs: "700", "runs/proofs": "700", "runs/pairs": "700" });
    expect(new Set(stored.filter(([name]) => name.endsWith(".sqlite")).map(([, mode]) => mode))).toEqual(
      new Set(["600"]),
    );
    expect(modesIn(cwd)).toMatchObject({
      "sheet.csv": "600",
      "baseline.json": "666",
      "BASELINE.md": "666",
      ".bareme-reports/junit.xml": "666",
    });
  });

  test("a folder that holds both the store and the reports stays open to whoever publishes them", async () => {
    const { cwd } = await numberedSuite({ size: 1 });
    const { json } = await unmasked(cwd, "bareme run suite.json --store out --report out/junit.xml --json").ended;
    expect(modesIn(cwd)).toMatchObject({ out: "777", "out/junit.xml": "666", [`out/${json().run}.sqlite`]: "600" });
  });

  test("the viewer's labels are private, even if their file was not", async () => {
    const { cwd, b: run } = await twoRuns();
    const { get, send, origin } = await openViewer(cwd);
    const { answers, file } = await get("batch", { run });
    for (const { id, repeat, answer_hash } of answers.slice(0, 2)) {
      const body = JSON.stringify({ run, metric: "quality", id, repeat, answer_hash, score: 5, rater: "A" });
      await send("/api/label", { method: "PUT", headers: { origin }, body });
      expect(modeOf(cwd, file)).toBe("600");
      chmodSync(join(cwd, file), 0o644);
    }
  });

  test("lae-eval keeps its runs private, and its results ordinary", async () => {
    const { cwd, results } = await laeProject({ count: 1 });
    expect((await unmasked(cwd, "lae-eval run --dataset cases.jsonl").ended).code).toBe(0);
    const modes = modesIn(results);
    expect(modes).toMatchObject({ runs: "700", "evaluation_summary.json": "666" });
    expect([modeOf(results), modes[Object.keys(modes).find((name) => name.endsWith(".sqlite"))]]).toEqual([
      "777",
      "600",
    ]);
  });
});

// Permissions do not bind root.
test.runIf(process.getuid?.())(
  "a run that this user may not read is named, and no older one is taken for it",
  async () => {
    const cwd = folder({ "runs/.keep": "" });
    for (const [id, mode] of [
      ["20270101-000000-0000", 0o600],
      ["20270102-000000-0000", 0],
    ]) {
      copyFileSync(join(root, "test/fixtures/format-1/run.sqlite"), join(cwd, `runs/${id}.sqlite`));
      chmodSync(join(cwd, `runs/${id}.sqlite`), mode);
    }
    expect(await bareme(cwd, ["report", "latest", "--store", "runs"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("a run is its owner's alone"),
    });
  },
);
