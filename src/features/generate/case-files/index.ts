import { extname } from "node:path";
import { invalid } from "../../../core/errors.ts";
import type { CaseWriter } from "./writer.ts";

const writers: Readonly<Record<string, () => Promise<CaseWriter>>> = {
  ".jsonl": async () => (await import("./text.ts")).jsonLines,
  ".json": async () => (await import("./text.ts")).json,
  ".yaml": async () => (await import("./text.ts")).yaml,
  ".yml": async () => (await import("./text.ts")).yaml,
  ".csv": async () => (await import("./table.ts")).csv,
  ".xlsx": async () => (await import("./workbook.ts")).xlsx,
};

export function caseWriter(file: string): Promise<CaseWriter> {
  const load = writers[extname(file).toLowerCase()];
  if (load) return load();
  const fix = `end it with one of ${Object.keys(writers).join(", ")}`;
  throw invalid("cannot tell the cases' format from this name", { file, fix });
}
