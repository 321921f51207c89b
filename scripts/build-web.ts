import { build } from "vite";

/** Builds the pages into `dist/web`, as one script and one style sheet, and gives the modules that went into them. */
export async function buildWeb(): Promise<string[]> {
  const built = await build({
    configFile: false,
    logLevel: "warn",
    build: {
      outDir: "dist/web",
      // The first to have `light-dark()`. Rewritten for older ones, it would ignore the theme's switch.
      cssTarget: ["chrome123", "firefox121", "safari17.5"],
      lib: {
        entry: "web/main.tsx",
        formats: ["iife"],
        name: "pages",
        fileName: () => "pages.js",
        cssFileName: "pages",
      },
      // The pages share a few phrases with the command, and must not carry the rest of their modules.
      rolldownOptions: {
        external: /^node:/,
        treeshake: { moduleSideEffects: (id) => /\.(css|tsx)$|[/\\]preact[/\\]/.test(id) },
      },
    },
  });
  const files = [built].flat().flatMap((result) => ("output" in result ? result.output : []));
  const unmet = files.flatMap((file) => (file.type === "chunk" ? file.imports : []));
  if (unmet.length > 0) throw new Error(`the pages use ${unmet.join(", ")}, which no browser has`);
  const font = "node_modules/@fontsource-variable/inter";
  return [font, ...files.flatMap((file) => (file.type === "chunk" ? file.moduleIds : []))];
}
