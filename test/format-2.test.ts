import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareme, folder, parseLines, root, rowsOf } from "./support/command.ts";
import { replyOfFormat2 } from "./support/format-2-services.ts";
import { serve } from "./support/server.ts";

const fixtures = join(root, "test/fixtures/format-2");
const rows = parseLines(readFileSync(join(fixtures, "rows.jsonl"), "utf8"));

async function copy(isBroken = false) {
  const cwd = folder();
  cpSync(fixtures, cwd, { recursive: true });
  const { url, requests } = await serve(({ body }) => replyOfFormat2(body, isBroken));
  const run = (...flags) => bareme(cwd, ["run", "suite.yaml", "--json", ...flags], { HTTP_PROXY: url });
  return { cwd, requests, run };
}

test("a finished run of format 2 gives the same rows, and the spans that it compressed", async () => {
  const { cwd } = await copy();
  expect(await rowsOf(cwd, "finished.sqlite")).toMatchObject(rows);
  expect((await bareme(cwd, ["report", "finished.sqlite", "--format", "html"])).stdout).toContain("tool_call_id");
});

test("a stopped run of format 2 resumes at the turn that it had reached", async () => {
  const { cwd, requests, run } = await copy();
  expect((await run("--resume", "stopped.sqlite", "--concurrency", "1")).code).toBe(0);
  expect(requests[0].body.messages.at(-1).content).toBe("Thanks");
  expect(await rowsOf(cwd, "stopped.sqlite")).toMatchObject(rows);
});

test.each([
  [false, 0],
  [true, 1],
])("a baseline of conversations knows every case, and with a broken agent: %s exits %d", async (isBroken, code) => {
  const result = await (await copy(isBroken)).run();
  expect(result.json().gates).toMatchObject([{ edited: [], added: [], changedScorers: [] }]);
  expect(result.code).toBe(code);
});

test("a run keeps its earlier answers and its marks, and its baseline the rules of a case that failed", async () => {
  const cwd = folder();
  cpSync(`${fixtures}-change`, cwd, { recursive: true });
  const { stdout } = await bareme(cwd, ["report", "run.sqlite"]);
  expect(stdout).toMatch(/^1 regressed, 1 fixed, 1 known\n\n✗ bonus [\s\S]*before +It varies\.[\s\S]*not indexed yet/);
  expect((await bareme(cwd, ["run", "suite.yaml"])).code).toBe(0);
  const changed = await bareme(cwd, ["run", "suite.yaml", "--json"], { CHANGED: "1" });
  expect(changed.json().gates).toMatchObject([{ status: "failed", regressed: ["bonus"], edited: [] }]);
});
