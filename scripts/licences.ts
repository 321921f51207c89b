import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of every package that has a module in the bundle. */
export function licences(modules: readonly string[]): string {
  const folders = modules.flatMap(
    (id) => /^.*node_modules[/\\](@[^/\\]+[/\\])?[^/\\]+/.exec(id.replace("\0", ""))?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license = "" } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const notices = readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
        .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
      return [`${name} ${version} ${license}`.trim(), ...notices].join("\n\n");
    })
    .join(`\n\n${"-".repeat(80)}\n\n`);
}
