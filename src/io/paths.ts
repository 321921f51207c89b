import { isAbsolute, relative, resolve } from "node:path";

/** A path as a user would write it: relative when it is under the working folder. */
export function shownPath(path: string): string {
  const near = relative(".", path);
  return near.startsWith("..") || isAbsolute(near) ? resolve(path) : near || ".";
}
