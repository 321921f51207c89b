import { join } from "node:path";
import { expect, test } from "vitest";
import { folder } from "../../test/support/command.ts";
import { encode } from "../../test/support/saved-as.ts";
import { readEnvFile } from "./env.ts";

async function read(content, env) {
  const notes = [];
  const path = join(folder({ ".env": content }), ".env");
  return { variables: await readEnvFile(path, { env, notify: (note) => notes.push(note) }), notes };
}

test.each([
  ["A=1", "1"],
  ["  export A = two words  # why", "two words"],
  ["A=http://host/#part=1", "http://host/#part=1"],
  ["A=", ""],
  ["A= # none yet", ""],
  ['A="a # b\\n\\"c\\"" # why', 'a # b\n"c"'],
  ["A='a\\nb'", "a\\nb"],
  ['A="one\r\ntwo"', "one\ntwo"],
  ["A=C:\\new\\table", "C:\\new\\table"],
  ["A=pa$$word$B", "pa$$word$B"],
  ["A=1\nA=2", "2"],
  ["B=b\nA=${B}/${NONE:-c}/${NONE}/${OUTER}", "b/c//outer"],
])("%j gives %j", async (line, value) => {
  const { variables, notes } = await read(`# keys\n\n${line}\nZ=z`, { OUTER: "outer" });
  expect([variables.A, variables.Z, notes]).toEqual([value, "z", []]);
});

test("a file that PowerShell wrote is read", async () => {
  expect((await read(encode("\ufeffA=é\r\nB=2\r\n", "utf-16le"))).variables).toEqual({ A: "é", B: "2" });
});

test("a line that cannot be read is named without being shown", async () => {
  const { variables, notes } = await read('A=1\nKEY: sk-secret\nB="sk-open\nC=3');
  expect(variables).toEqual({ A: "1", C: "3" });
  expect(notes).toEqual([expect.stringContaining(".env:2 "), expect.stringContaining(".env:3 ")]);
  expect(notes.join()).not.toContain("sk-");
});

test("a missing file, or a virtual environment of that name, holds no variables", async () => {
  const here = folder({ ".env/pyvenv.cfg": "" });
  for (const name of [".env", "none"]) expect(await readEnvFile(join(here, name), {})).toEqual({});
});
