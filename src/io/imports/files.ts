import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";

/** A name that comes from a scan of source code may be anything, so one that the system refuses is simply absent. */
function statsOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => statsOf(path)?.isFile() === true;
export const isFolder = (path: string): boolean => statsOf(path)?.isDirectory() === true;
export const realPath = (path: string): string => realpathSync.native(path);

/** Gives the names in a folder, and none for what is no folder or cannot be read. */
export type Lister = (folder: string) => ReadonlySet<string>;

export const namesAt: Lister = (folder) => {
  try {
    return new Set(readdirSync(folder));
  } catch {
    return new Set();
  }
};

export function remembered<T>(find: (path: string) => T): (path: string) => T {
  const known = new Map<string, T>();
  return (path) => {
    const found = known.get(path) ?? find(path);
    known.set(path, found);
    return found;
  };
}

/** A folder, then each that holds it. */
export function upFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...upFrom(parent)];
}
