/** The folders of src/, lowest first, each with the lower ones that it may import besides `core`. */
const parts = ["text", "io", "cases", "models", "targets", "scorers"];
const belowFeatures = [...parts, "suite", "store", "results", "gates", "report", "engine"];
const layers = {
  core: [],
  text: [],
  io: ["text"],
  cases: ["text", "io"],
  models: ["text", "io"],
  targets: ["text", "io"],
  scorers: ["text"],
  suite: parts,
  store: ["io"],
  results: ["text", "store"],
  gates: ["text", "io", "store", "results"],
  report: ["text", "io", "store", "results", "gates"],
  engine: belowFeatures.filter((layer) => layer !== "report"),
  features: belowFeatures,
  viewer: [...belowFeatures, "features"],
  cli: [...belowFeatures, "features", "viewer"],
  lae: [...belowFeatures, "features", "cli", "index"],
};

export default {
  forbidden: [
    ...Object.entries(layers).map(([layer, allowed]) => ({
      name: `${layer}-layer`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${["core", layer, ...allowed].join("|")})[/.]` },
    })),
    {
      name: "known-layer",
      severity: "error",
      from: { path: "^src/[^/]+/", pathNot: `^src/(${Object.keys(layers).join("|")})/` },
      to: {},
    },
    {
      name: "feature-by-its-index",
      severity: "error",
      from: { path: "^(src/features/[^/]+/|src/)", pathNot: "^src/cli/bareme\\.ts$" },
      to: { path: "^src/features/[^/]+/", pathNot: ["^src/features/[^/]+/index\\.ts$", "^$1(?<=features/[^/]+/)"] },
    },
    {
      name: "core-does-no-io",
      severity: "error",
      from: { path: "^src/(core|text)/" },
      to: { path: "^(node:)?(fs|net|http|https|child_process|os)(/|$)" },
    },
    {
      name: "no-cycle",
      severity: "error",
      from: {},
      to: { circular: true },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, exclude: "\\.test\\.ts$", tsPreCompilationDeps: "specify" },
};
