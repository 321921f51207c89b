import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/support/command.ts";
import { writeAtomically } from "./write.ts";

test("pieces are written in order, in folders made for them", async () => {
  const path = join(folder(), "a/b/report.csv");
  const rows = Array.from({ length: 30_000 }, (_, at) => `é${at}\n`);
  await writeAtomically(path, rows);
  expect(readFileSync(path, "utf8")).toBe(rows.join(""));
});

test("a failure midway leaves the earlier file and nothing else", async () => {
  const here = folder({ "report.csv": "earlier" });
  async function* failing() {
    yield "x".repeat(200_000);
    throw new Error("no more rows");
  }
  await expect(writeAtomically(join(here, "report.csv"), failing())).rejects.toThrow("no more rows");
  expect([readdirSync(here), readFileSync(join(here, "report.csv"), "utf8")]).toEqual([["report.csv"], "earlier"]);
});

test.skipIf(process.platform === "win32")("a link is written through, not replaced", async () => {
  const here = folder({ real: "earlier" });
  symlinkSync("real", join(here, "link"));
  await writeAtomically(join(here, "link"), "later");
  expect([lstatSync(join(here, "link")).isSymbolicLink(), readFileSync(join(here, "real"), "utf8")]).toEqual([
    true,
    "later",
  ]);
});

test("a path that cannot be written says why", async () => {
  const here = folder({ file: "" });
  await expect(writeAtomically(here, "a")).rejects.toThrow("it is a folder");
  await expect(writeAtomically(join(here, "file/report.csv"), "a")).rejects.toThrow("a part of its path is a file");
});

test.skipIf(!existsSync("/dev/full"))("a full disk is named", async () => {
  await expect(writeAtomically("/dev/full", "a")).rejects.toThrow("the disk is full");
});
