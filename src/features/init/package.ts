import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { packagePath } from "../../io/paths.ts";

interface Manifest {
  readonly version: string;
  readonly files: readonly string[];
  readonly dependencies: Readonly<Record<string, string>>;
}

const readManifest = (file: string): Manifest => JSON.parse(readFileSync(file, "utf8"));

/** The files under one of the package's folders, without what running it there leaves behind. */
export function shippedFiles(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => !name.split(sep).some((part) => /^(?:\.bareme|\.env|__pycache__|node_modules)$/.test(part)))
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

/**
 * This very copy of Barème, as an archive that npm installs. `npm pack` would not do: it runs the package's build,
 * whose tools an installed copy lacks.
 */
export function packSelf(): Buffer {
  const manifest = readManifest(packagePath("package.json"));
  const pinned = Object.entries(manifest.dependencies).map(([name, range]) => [name, installedVersion(name) ?? range]);
  const bare = {
    ...manifest,
    scripts: undefined,
    devDependencies: undefined,
    dependencies: Object.fromEntries(pinned),
  };
  const paths = ["LICENSE", ...manifest.files]
    .filter((name) => existsSync(packagePath(name)))
    .flatMap((name) =>
      statSync(packagePath(name)).isFile() ? name : shippedFiles(packagePath(name)).map((file) => join(name, file)),
    );
  const entries = [
    tarEntry("package.json", Buffer.from(`${JSON.stringify(bare, null, 2)}\n`)),
    ...paths.map((path) => tarEntry(path.replaceAll(sep, "/"), readFileSync(packagePath(path)))),
  ];
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * block)]));
}

function installedVersion(name: string): string | undefined {
  const folders = createRequire(packagePath("package.json")).resolve.paths(name) ?? [];
  const file = folders.map((folder) => join(folder, name, "package.json")).find(existsSync);
  return file && readManifest(file).version;
}

const block = 512;

/** A file in POSIX's ustar format, with no date or owner, so that one version always makes the same archive. */
function tarEntry(path: string, content: Buffer): Buffer {
  const entry = Buffer.alloc(block * (1 + Math.ceil(content.length / block)));
  const octal = (value: number, width: number): string => value.toString(8).padStart(width, "0");
  const slash = path.lastIndexOf("/");
  const fields: [offset: number, text: string][] = [
    [0, path.slice(slash + 1)],
    [100, octal(0o644, 7)],
    [124, octal(content.length, 11)],
    [136, octal(0, 11)],
    // The checksum counts its own field as spaces.
    [148, " ".repeat(8)],
    [156, "0"],
    [257, "ustar\u000000"],
    [345, slash < 0 ? "package" : `package/${path.slice(0, slash)}`],
  ];
  for (const [offset, text] of fields) entry.write(text, offset);
  const checksum = entry.subarray(0, block).reduce((sum, byte) => sum + byte, 0);
  entry.write(`${octal(checksum, 6)}\0`, 148);
  content.copy(entry, block);
  return entry;
}
