/** What each folder of src/ may import. Arrows point one way. */
const layers = {
  core: [],
  files: ["core"],
  cases: ["core", "files"],
  models: ["core"],
  targets: ["core"],
  scorers: ["core"],
  store: ["core"],
  engine: ["core"],
  analysis: ["core"],
  suite: ["core", "files", "cases", "models", "targets", "scorers", "draft"],
  draft: ["core", "files", "cases", "scorers"],
  otel: ["core"],
  report: ["core", "files", "analysis"],
  viewer: ["core", "files", "cases", "store", "analysis", "report"],
  api: [
    "core",
    "files",
    "cases",
    "models",
    "scorers",
    "store",
    "engine",
    "analysis",
    "suite",
    "report",
    "viewer",
    "draft",
    "otel",
  ],
  cli: ["core", "api", "report"],
  lae: ["core", "files", "store", "api", "analysis", "report", "cli", "index"],
};

export default {
  forbidden: [
    ...Object.entries(layers).map(([layer, allowed]) => ({
      name: `${layer}-layer`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...allowed].join("|")})[/.]` },
    })),
    {
      name: "known-layer",
      severity: "error",
      from: { path: "^src/[^/]+/", pathNot: `^src/(${Object.keys(layers).join("|")})/` },
      to: {},
    },
    {
      name: "core-does-no-io",
      severity: "error",
      from: { path: "^src/core/" },
      to: { path: "^(node:)?(fs|net|http|https|child_process|os)(/|$)" },
    },
    {
      name: "no-cycle",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, exclude: "\\.test\\.ts$", tsPreCompilationDeps: "specify" },
};
