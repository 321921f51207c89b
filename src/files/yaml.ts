import { isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { invalid } from "../core/errors.ts";
import { isList, isObject, type Json } from "../core/json.ts";
import type { FileRecord } from "../core/record.ts";

export interface YamlFile {
  readonly value: Json;
  lineOf(path: readonly PropertyKey[]): number;
  spellingOf(path: readonly PropertyKey[]): string | undefined;
  recordsAt(path: readonly PropertyKey[]): FileRecord[];
}

export function parseYaml(text: string, file: string): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  const [error] = document.errors;
  if (error) throw invalid(error.message, { file, line: error.linePos?.[0].line });
  const lineOf = (path: readonly PropertyKey[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node)) return lineCounter.linePos(node.range?.[0] ?? 0).line;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };
  return {
    value: document.toJS(),
    lineOf,
    spellingOf(path) {
      const node = document.getIn(path, true);
      return isScalar(node) ? node.source : undefined;
    },
    recordsAt(path) {
      const node = document.getIn(path, true);
      const list: unknown = isNode(node) ? node.toJS(document) : [];
      if (!isList(list)) return [];
      return list
        .filter(isObject)
        .map((values, index) => ({ values, spelt: values, place: { file, line: lineOf([...path, index]) } }));
    },
  };
}
