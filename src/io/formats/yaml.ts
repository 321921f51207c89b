import type { FileRecord } from "../../core/record.ts";
import type { Reading } from "../format.ts";
import { readText } from "../text.ts";
import { recordsOf, unwrap } from "../tree.ts";
import { parseYamlDocuments } from "../yaml.ts";

export async function* read(reading: Reading): AsyncIterable<FileRecord> {
  const text = await readText(reading.file, reading);
  for (const tree of parseYamlDocuments(text, reading.file)) {
    yield* recordsOf(unwrap(tree, reading), reading);
  }
}
