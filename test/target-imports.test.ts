import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importsOf } from "../src/io/imports/index.ts";
import { bareme, folder, write } from "./support/command.ts";
import { describePython, runIn, suiteFor } from "./support/target.ts";

const empty = (...names) => Object.fromEntries(names.map((name) => [name, ""]));
const importsIn = (cwd, script, env = {}) => importsOf([join(cwd, script)], { folder: cwd, env });

test("a module's imports are followed in every form, and nothing else is", () => {
  const imported = {
    "a.ts": 'export * from "./lib"; import "./main.ts";',
    "lib/index.js": "module.exports = require('../deep/b.cjs');",
    "deep/b.cjs": 'const load = createRequire(__filename); load("./c");',
    ...empty("deep/c.js", "typed.ts", "view.tsx", "data.json", "lazy.mjs", "noted.json", "side.mts", "worker.js"),
    ...empty("prompts/fr.js", "prompts/en.js", "old/start.js", "src/own.js", "packages/rag/src/search.ts"),
  };
  const cwd = folder({
    ...imported,
    "main.ts": `
      import {
        a,
      } from "./a";
      import type { T } from './typed.js';
      import data from "./data.json" with { type: "json" };
      import"./side.mjs"; import View from "./view.js"; import old from "./old"; import gone from "./gone.js";
      import fs from "node:fs"; import dep from "dep"; import "./node_modules/dep/index.js";
      import own from "#src/own"; import { search } from "@team/rag/search";
      export default async (lang) => {
        await import(\`./lazy.mjs\`); await import(/* why */ "./noted.json"); await import(\`./prompts/\${lang}.js\`);
        new Worker(new URL("./worker.js", import.meta.url));
        fs.appendFileSync("./calls.json", "");
      };`,
    "package.json": { imports: { "#src/*": { default: "./src/*.js" } } },
    "old/package.json": { main: "start.js" },
    "packages/rag/package.json": { exports: { "./*": { import: "./src/*.ts" } } },
    ...empty("node_modules/dep/index.js", "calls.json", "unused.ts", "prompts/notes.txt"),
  });
  mkdirSync(join(cwd, "node_modules/@team"));
  symlinkSync(join(cwd, "packages/rag"), join(cwd, "node_modules/@team/rag"), "junction");
  expect(Object.keys(importsIn(cwd, "main.ts"))).toEqual(Object.keys(imported).sort());
});

test("a Python file's imports are followed in every form, and nothing else is", () => {
  const imported = {
    "app/rag/__init__.py": "from .setup import *",
    "app/rag/b.py": "from .. import top\r\nfrom .main import answer\r\n",
    "paths.py": 'import sys\nsys.path.insert(0, str(Path(__file__).parent / "vendor" / "lib"))',
    ...empty("app/__init__.py", "app/top.py", "app/rag/setup.py", "app/rag/a.py", "app/rag/sibling.py", "données.py"),
    ...empty("tools/__init__.py", "tools/web/search.py", "tools/cut.py", "late.py", "guarded.py", "vendor/lib/far.py"),
    ...empty("plugins/one.py", "plugins/two/__init__.py", "named.py", "extra/listed.py", "src/editable.py"),
  };
  const cwd = folder({
    ...imported,
    "app/rag/main.py": `
import os, far, tools.web.search as search, \\
    sibling
from . import (  # the first (of two)
    a as first,
    b,
)
from tools import cut, CONSTANT
import paths; import données, listed, editable, numpy
try: import guarded
except ImportError: pass
def answer(question):
    from late import thing
    importlib.import_module("named"), import_module(f"plugins.{question}")`,
    ...empty("pyproject.toml", "unused.py", "tools/unused.py", "app/rag/unused.py", ".venv/lib/site-packages/numpy.py"),
  });
  const PYTHONPATH = ["extra", ".venv/lib/site-packages"].join(process.platform === "win32" ? ";" : ":");
  expect(Object.keys(importsIn(cwd, "app/rag/main.py", { PYTHONPATH }))).toEqual(Object.keys(imported).sort());
});

test("imports are the same in any folder and with any line ends, also above the suite", () => {
  const of = (text) => {
    const cwd = folder({ "evals/t.js": 'import "../src/a.js"', "src/a.js": text });
    return importsIn(join(cwd, "evals"), "t.js");
  };
  expect(of("one\r\n")).toEqual({ "../src/a.js": of("one\n")["../src/a.js"] });
  expect(of("one\n")).not.toEqual(of("two\n"));
});

function refusesToResume(name, target, files, [helper, content]) {
  test(`${name} does not resume once a file that it imports has changed, and is not run to find out`, async () => {
    const cwd = suiteFor(target, ["a"], files);
    expect((await bareme(cwd, ["verify", "suite.json"])).code).toBe(0);
    expect(existsSync(join(cwd, "loaded"))).toBe(false);
    const { run } = (await runIn(cwd)).json();
    write(cwd, { "unrelated.py": "", "unrelated.mjs": "" });
    expect((await bareme(cwd, ["run", "suite.json", "--resume", run])).code).toBe(0);
    write(cwd, { [helper]: content });
    const resumed = await bareme(cwd, ["run", "suite.json", "--resume", run]);
    expect([resumed.code, resumed.all]).toEqual([2, expect.stringMatching(`target has changed.*${helper}`)]);
  });
}

const moduleFiles = {
  "t.mjs": 'import { say } from "./lib/a.mjs"; export default () => say;',
  "lib/a.mjs": 'import fs from "node:fs"; fs.writeFileSync("loaded", ""); export * from "./b.mjs";',
  "lib/b.mjs": 'export const say = "Oui";',
};
refusesToResume("a module", { module: "t.mjs" }, moduleFiles, ["lib/b.mjs", 'export const say = "Non";']);

test("a command's script and a function in a suite are known by their imports too", async () => {
  const suite = (target) => `import { say } from "./lib/b.mjs";
    export default { cases: [{ input: "a", must_include: ["Oui"] }], target: ${target} };`;
  const script = `import { say } from "./lib/b.mjs";
    process.stdin.on("data", (line) => console.log(JSON.stringify({ ...JSON.parse(line), answer: say })));`;
  for (const target of ["() => say", JSON.stringify({ command: [process.execPath, "t.mjs"] })]) {
    const cwd = folder({ ...moduleFiles, "t.mjs": script, "suite.ts": suite(target) });
    const { run } = (await bareme(cwd, ["run", "suite.ts", "--json"])).json();
    write(cwd, { "lib/b.mjs": 'export const say = "Non";' });
    expect((await bareme(cwd, ["run", "suite.ts", "--resume", run])).all).toMatch(/target has changed.*lib\/b.mjs/);
  }
});

describePython("Python", () => {
  const files = {
    "t.py": "from lib.a import say\ndef answer(question): return say",
    "lib/a.py": "open('loaded', 'w').close()\nfrom .b import say",
    "lib/b.py": "say = 'Oui'",
  };
  refusesToResume("a function", { python: "t.py:answer" }, files, ["lib/b.py", "say = 'Non'"]);
});
