import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bareme, folder, start } from "./support/command.ts";
import { serveDrafter } from "./support/drafter.ts";
import { laeProject } from "./support/legal.ts";
import { shell } from "./support/shell.ts";
import { numberedSuite, rightAnswer } from "./support/suites.ts";

const gates = [{ metric: "pass", min: 1 }];
const verdicts = [
  ["passes", rightAnswer, 2],
  ["fails", () => ({ answer: "No idea." }), 1],
];
const treeOf = (cwd) => readdirSync(cwd, { recursive: true }).sort();
const reports = (...files) => files.flatMap((file) => ["--report", file]);

describe.runIf(existsSync("/dev/full"))("standard output", () => {
  const full = "error: standard output is cut short: the disk is full\n  free some space, or send it elsewhere\n";

  test("on a full disk fails every command, in plain words", async () => {
    const { cwd } = await numberedSuite({ size: 1 });
    await bareme(cwd, ["run", "suite.json"]);
    for (const command of [
      ...["report latest", "report latest --format csv", "runs --json", "verify suite.json", "view --port 0"],
      ...["compare latest latest", "--version", "run --help"],
    ]) {
      expect(await shell(cwd, `bareme ${command} >/dev/full`).ended, command).toMatchObject({ code: 2, stderr: full });
    }
    expect(await shell((await laeProject()).cwd, "lae-eval info >/dev/full").ended).toMatchObject({
      code: 2,
      stderr: full,
    });
    expect((await shell(cwd, "bareme report absent --json >/dev/full 2>&1").ended).code).toBe(2);
  });

  test("that takes only a part of the last write is not taken for whole", async () => {
    const { cwd } = await numberedSuite({ size: 60 });
    await bareme(cwd, ["run", "suite.json"]);
    for (const format of ["jsonl", "csv", "junit", "json"]) {
      const command = `bareme report latest --format ${format}`;
      const { code, stderr } = await shell(cwd, `ulimit -f 1; ${command} >cut`).ended;
      expect([code, statSync(join(cwd, "cut")).size]).toEqual([2, 1024]);
      expect(stderr).toContain("standard output is cut short: the file has reached its size limit");
      expect((await shell(cwd, `${command} >whole`).ended).code).toBe(0);
      expect(readFileSync(join(cwd, "whole"), "utf8")).toBe((await shell(cwd, command).ended).stdout);
    }
  });

  test.each(verdicts)("that is lost costs a run that %s none of its reports", async (_, answer, code) => {
    const { cwd } = await numberedSuite({ size: 1, answer, gates });
    const result = await shell(cwd, "bareme run suite.json --report r.xml >/dev/full").ended;
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(full) });
    expect(readFileSync(join(cwd, "r.xml"), "utf8")).toContain("</testsuites>");
  });
});

test.each([
  [rightAnswer, 0],
  [() => ({ answer: "No idea." }), 1],
])("a reader that has gone changes no exit code", async (answer, code) => {
  const { cwd } = await numberedSuite({ size: 1, answer, gates });
  const { child, ended } = start(cwd, ["run", "suite.json"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code, stderr: expect.not.stringContaining("error:") });
});

describe("a place that cannot be written", () => {
  test.each([
    ["a folder", "taken.xml", "it is a folder"],
    ["a folder to come", "new.xml/", "it is a folder"],
    ["the folder of another report", "out/deep.md", "it is a folder"],
    ["under a file", "cases.jsonl/r.xml", "a part of its path is a file"],
    ["far under a file", "cases.jsonl/a/b/r.png", "a part of its path is a file"],
    ["too long a name", `new/${"n".repeat(300)}.xml`, "its name is too long"],
    // Permissions do not bind root.
    ...(process.getuid?.()
      ? ["closed/r.xml", "closed/new/r.xml"].map((out) => [out, out, "permission is denied"])
      : []),
  ])("(%s) is refused before any call, and nothing is left", async (_, out, cause) => {
    const { cwd, target } = await numberedSuite();
    for (const name of ["taken.xml", "closed"]) mkdirSync(join(cwd, name));
    chmodSync(join(cwd, "closed"), 0o555);
    const before = treeOf(cwd);
    const result = await bareme(cwd, ["run", "suite.json", "--json", ...reports(out, "out/deep.md/fine.md")]);
    expect(result.code).toBe(2);
    expect(result.json().problems).toMatchObject([{ file: out, message: expect.stringContaining(cause) }]);
    expect([target.requests, treeOf(cwd)]).toEqual([[], before]);
  });

  test.runIf(process.platform === "linux")("for want of room is refused before any call", async () => {
    const { cwd, target } = await numberedSuite();
    const { code, stderr } = await shell(cwd, "ulimit -f 0; bareme run suite.json --report out/r.xml").ended;
    expect([code, target.requests, treeOf(cwd)]).toEqual([2, [], ["cases.jsonl", "suite.json"]]);
    expect(stderr).toContain("out/r.xml  error: cannot be written");
  });

  test("is refused before any case is drafted", async () => {
    const [cwd, model] = [folder({ file: "" }), await serveDrafter()];
    const result = await bareme(cwd, ["generate", "legal", "--out", "file/cases.jsonl", ...model.flags]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("cannot be written: a part of its path") });
    expect([model.requests, treeOf(cwd)]).toEqual([[], ["file"]]);
  });

  test.each(verdicts)("once a run that %s has ended costs only that report", async (_, answer, code) => {
    const { cwd } = await numberedSuite({
      size: 1,
      gates,
      answer(number) {
        mkdirSync(join(cwd, "first.xml"));
        return answer(number);
      },
    });
    const result = await bareme(cwd, ["run", "suite.json", "--json", ...reports("first.xml", "second.json")]);
    expect(result.code).toBe(code);
    expect(result.stderr).toContain("first.xml  error: cannot be written");
    expect(result.stderr).toContain(`bareme report ${result.json().run} --out first.xml`);
    expect(JSON.parse(readFileSync(join(cwd, "second.json"), "utf8")).run).toBe(result.json().run);
  });
});
