import { join } from "node:path";
import { expect, test } from "vitest";
import { importsOf } from "../src/io/imports/index.ts";
import { commandKind } from "../src/targets/command.ts";
import { folder, write } from "./support/command.ts";

const empty = (names) => Object.fromEntries(names.map((name) => [name, ""]));

test("paths that are put together, and a tsconfig's aliases, are followed", () => {
  const imported = ["lib/a.js", "lib/b.js", "lib/c.json", "lib/d.js", "lib/e.mjs", "src/f.ts"];
  const cwd = folder({
    ...empty([...imported, "log.json"]),
    "tsconfig.json": '{ /* why */ "compilerOptions": { "paths": { "@/*": ["src/*"] } } }',
    "main.ts": `require(path.join(__dirname, "lib", "a.js")); require(__dirname + "/lib/b");
      require(resolve("lib/c.json")); require(\`\${__dirname}/lib/d.js\`);
      const file = join(dirname(fileURLToPath(import.meta.url)), 'lib', 'e.mjs');
      import "@/f"; writeFileSync(join(__dirname, "log.json"), "");`,
  });
  expect(Object.keys(importsOf([join(cwd, "main.ts")], { folder: cwd, env: {} }))).toEqual(imported);
});

test.each([
  [
    ["python3", "-m", "app"],
    ["app/__init__.py", "app/__main__.py", "app/h.py"],
  ],
  [
    ["sh", "-c", "exec python3 -u -m app.h"],
    ["app/__init__.py", "app/h.py"],
  ],
  [
    ["sh", "-c", "python3 'main.py' --fast"],
    ["back/rag/__init__.py", "main.py", "other/kit/__init__.py"],
  ],
])("the command %j depends on %j", async (command, files) => {
  const cwd = folder({
    ...empty(["app/__init__.py", "app/h.py", "back/rag/__init__.py", "other/kit/__init__.py"]),
    "app/__main__.py": "from app.h import X",
    "main.py": "import rag, kit, dep",
  });
  const site = ".venv/lib/python3.11/site-packages";
  write(cwd, {
    [`${site}/dep.py`]: "",
    [`${site}/_rag.pth`]: `${join(cwd, "back")}\n`,
    [`${site}/__editable___kit_finder.py`]: `MAPPING = {'kit': '${join(cwd, "other/kit")}'}`,
  });
  const { identity } = await commandKind.build({ command }, { folder: cwd, env: {} });
  expect(Object.keys(identity.imports).sort()).toEqual(files);
});
