import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../io/paths.ts";
import { readStarters } from "./starters.ts";

const replaced = Object.values(readStarters()).filter(({ suite }) => suite);

/** Leaves out where the cases come from and which models are named. */
const settingsIn = (...path) =>
  parse(readFileSync(packagePath(...path), "utf8"), (key, value) =>
    ["hub", "split", "file", "id"].includes(key) ? undefined : value,
  );

test.for(replaced)("$suite asks and scores as the preset in $folder does", ({ folder, suite }) => {
  expect(settingsIn(suite)).toEqual(settingsIn(folder, "suite.yaml"));
});
