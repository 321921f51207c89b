import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, inProcess, launch, root } from "./support/command.ts";
import { expectPinned, manual, namedIn } from "./support/surface.ts";

const read = (path) => readFileSync(join(root, path), "utf8");

async function exportsOf(name, bundle, source) {
  const types = [...read(source).matchAll(/export (?:type )?\{([^}]*)\}|export interface (\w+)/g)].flatMap(
    ([, list, one]) => (one ?? list).match(/\b(?!type\b)\w+/g),
  );
  const values = await import(join(root, "dist", bundle));
  const methods = Object.entries(values).flatMap(([owner, { prototype = {} }]) =>
    Object.getOwnPropertyNames(prototype).flatMap((method) => (method === "constructor" ? [] : `${owner}.${method}`)),
  );
  return [...types, ...Object.keys(values), ...methods].map((exported) => `import ${name}: ${exported}`);
}

async function flagsOf(program) {
  const cwd = folder();
  const run = (args) =>
    program === "bareme"
      ? inProcess(cwd, args)
      : launch(process.execPath, [join(root, "dist", `${program}.js`), ...args], { cwd }).ended;
  const help = async (...words) => (await run([...words, "--help"])).stdout;
  const lines = [];
  for (const command of (await help())
    .split("Commands:")[1]
    .split("\n\n")[0]
    .match(/(?<=^ {2})(?!help)[\w-]+/gm)) {
    const text = await help(command);
    expect(text, `an example of ${command}`).toMatch(new RegExp(`\n {2}.*${program} ${command}`));
    lines.push(
      `${program} ${command}`,
      ...(text.match(/(?<=^ {2})--[\w-]+/gm) ?? []).map((flag) => `${program} ${command} ${flag}`),
    );
  }
  return lines;
}

function keysOf(schema, path) {
  const inner = [
    ...(schema.anyOf ?? []),
    ...(schema.oneOf ?? []),
    ...(schema.allOf ?? []),
    ...[schema.items, schema.additionalProperties].flat(),
  ];
  return [
    ...(schema.enum ?? []).map((value) => `${path} = ${value}`),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, value]) => [
      `${path}.${key}`,
      ...keysOf(value, `${path}.${key}`),
    ]),
    ...inner.flatMap((part) => (part instanceof Object ? keysOf(part, path) : [])),
  ];
}

test("each export, command, flag and suite key that the manual shows is pinned, and none is gone", async () => {
  const { bin, exports } = JSON.parse(read("package.json"));
  const current = [
    ...Object.keys(exports).map((entry) => `package ${entry}`),
    ...(await exportsOf("bareme", "index.js", "src/index.ts")),
    ...(await exportsOf("bareme/lae", "lae.js", "src/lae/index.ts")),
    ...(await Promise.all(Object.keys(bin).map(flagsOf))).flat(),
    ...keysOf(JSON.parse(read("dist/suite.schema.json")), "suite"),
  ];
  const isNamed = namedIn(...manual);
  const isShown = (line) => isNamed(line.replace(/^(import \S+|package|suite)\b/, ""));
  await expectPinned(current, isShown, "surface.txt");
});
