import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build, type InlineConfig } from "tsdown";
import { suiteJsonSchema } from "../src/suite/schema.ts";
import { buildWeb } from "./build-web.ts";
import { licences } from "./licences.ts";

// Pure JavaScript dependencies are bundled, since loading them file by file costs more than a small run.
const common: InlineConfig = {
  config: false,
  format: "esm",
  platform: "node",
  target: "node20",
  fixedExtension: false,
  logLevel: "warn",
  deps: { onlyBundle: false },
  checks: { pluginTimings: false, ineffectiveDynamicImport: false },
};

// Node's resolution picks OpenTelemetry's CommonJS builds, which cannot be tree-shaken and break when bundled.
const openTelemetry = Object.fromEntries(
  ["api", "core", "otlp-transformer", "resources", "sdk-trace"].map((name) => [
    `@opentelemetry/${name}`,
    resolve(`node_modules/@opentelemetry/${name}/build/esm/index.js`),
  ]),
);

// The build that it gives to browsers is the same code as ES modules, which load sooner.
const yaml = resolve("node_modules/yaml/browser/index.js");

// Its UMD build loads its own files through a `require` that the bundler cannot follow.
const jsonc = resolve("node_modules/jsonc-parser/lib/esm/main.js");

const library = { index: "src/index.ts", lae: "src/lae/index.ts" };

// Node takes a millisecond for each file, so what an import, any command and any run need is one chunk each.
const groups = [
  { name: "library", priority: 3, test: /src[/\\]core[/\\](trace|errors)\.ts/ },
  {
    name: "command",
    priority: 2,
    test: /src[/\\](cli[/\\](?!main)|(features|viewer)[/\\].*command\.ts|features[/\\]flags)/,
    tags: ["$initial" as const],
  },
  {
    name: "engine",
    priority: 1,
    test: /src[/\\](features[/\\]run[/\\]run|cli[/\\]conclude|io[/\\](yaml|formats[/\\]json))\.ts/,
  },
];

const bundles = await build({
  ...common,
  entry: { ...library, bareme: "src/cli/main.ts", "lae-eval": "src/lae/main.ts" },
  alias: { ...openTelemetry, yaml, "jsonc-parser": jsonc },
  dts: false,
  outputOptions: { codeSplitting: { groups } },
  // Parsing is the largest cost of a short run. Functions keep their names, for the stack in a bug report.
  minify: { compress: true, mangle: { keepNames: true } },
});
const modules = bundles.flatMap(({ chunks }) =>
  chunks.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : [])),
);
writeFileSync("dist/THIRD-PARTY-LICENCES.txt", licences([...modules, ...(await buildWeb())]));
writeFileSync("dist/suite.schema.json", `${JSON.stringify(suiteJsonSchema(), null, 2)}\n`);

if (process.argv.includes("--types")) {
  await build({ ...common, entry: library, outDir: "dist/types", dts: { emitDtsOnly: true } });
  // Zod's declarations rely on `@ts-ignore` lines, which the bundler joins to the line that they should precede.
  const types = "dist/types/index.d.ts";
  writeFileSync(types, readFileSync(types, "utf8").replaceAll(/\/\*\* @ts-ignore[^*]*\*\//g, "$&\n"));
}
