import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Workload } from "./bench.ts";
import { projectPath } from "./measure.ts";

interface Locked {
  readonly dev?: boolean;
  readonly hasInstallScript?: boolean;
}

/** The lock file lists nested packages by themselves. */
function bytesOf(path: string): number {
  const stats = statSync(path);
  if (!stats.isDirectory()) return stats.size;
  const names = readdirSync(path).filter((name) => name !== "node_modules");
  return names.reduce((sum, name) => sum + bytesOf(join(path, name)), 0);
}

export const installed: Workload = {
  name: "installed",
  title: "The package's files and the dependencies that npm installs with it on this platform",
  async measure() {
    const read = (name: string): string => readFileSync(projectPath(name), "utf8");
    const locked = Object.entries<Locked>(JSON.parse(read("package-lock.json")).packages);
    const needed = locked.filter(([path, { dev }]) => path !== "" && !dev && existsSync(projectPath(path)));
    const paths = [...JSON.parse(read("package.json")).files, ...needed.map(([path]) => path)];
    const bytes = paths.reduce((sum, path) => sum + bytesOf(projectPath(path)), 0);
    const scripted = needed.filter(([, { hasInstallScript }]) => hasInstallScript);
    return [
      { what: "size", value: bytes / 1e6, unit: " MB", atMost: 45 },
      { what: "dependencies that compile or run a script", value: scripted.length, unit: "", atMost: 0 },
    ];
  },
};
