import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { codeOf, invalid, messageOf } from "../core/errors.ts";
import { packagePath } from "../io/paths.ts";

type Module = Readonly<Record<string, unknown>>;

/** What Node refuses and jiti can load: a missing `bareme`, TypeScript, an import without its ending. */
const needsJiti = /^ERR_(MODULE_NOT_FOUND|UNKNOWN_FILE_EXTENSION|UNSUPPORTED_DIR_IMPORT|IMPORT_A)/;

/** Loads a user's module. Its `import "bareme"` finds this copy, whether or not one is installed beside it. */
export async function importModule(file: string): Promise<Module> {
  if (!existsSync(file))
    throw invalid("there is no such module", { file, fix: "paths are relative to the suite file" });
  try {
    return await (file.endsWith(".mjs") ? importNatively(resolve(file)) : importWithJiti(resolve(file)));
  } catch (error) {
    const cause = messageOf(error).replace(/\nRequire stack:[\s\S]*/, "");
    throw invalid(`this module failed to load: ${cause}`, { file });
  }
}

async function importNatively(path: string): Promise<Module> {
  try {
    return await import(pathToFileURL(path).href);
  } catch (error) {
    if (needsJiti.test(codeOf(error) ?? "")) return importWithJiti(path);
    throw error;
  }
}

async function importWithJiti(path: string): Promise<Module> {
  const { createJiti } = await import("jiti");
  return createJiti(path, { alias: { bareme: packagePath("dist", "index.js") } }).import<Module>(path);
}
