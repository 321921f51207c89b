import { isScalar, isSeq, type Pair, type ParsedNode, type Scalar } from "yaml";
import { knownField } from "../core/case-field.ts";

const isPlain = (node: unknown): node is Scalar.Parsed => isScalar(node) && node.type === "PLAIN";

/** How an entry that is valid YAML cuts a text that its writer meant whole, if it does. */
export function slipIn({ key, value }: Pair<ParsedNode, ParsedNode | null>): string | undefined {
  if (value === null && isPlain(key)) return `"${key.source}" has no value: a comma may have cut it from a text`;
  const items: unknown[] = isSeq(value) ? value.items : [value];
  // `[1,5]` is a fine scale, but an unlikely pair of phrases.
  const holdsPhrases = isPlain(key) && knownField(key.source)?.startsWith("must_");
  for (const [at, item] of items.entries()) {
    if (!isPlain(item)) continue;
    if (typeof item.value === "string" && /^\d/.test(item.comment ?? "")) {
      return `"#${item.comment?.split("\n", 1)}" would be dropped as a comment`;
    }
    const next = items[at + 1];
    if (!isPlain(next) || next.range[0] !== item.range[1] + 1) continue;
    const isText = holdsPhrases || typeof item.value === "string" || typeof next.value === "string";
    if (isText && /\d$/.test(item.source) && /^\d/.test(next.source)) {
      return `${item.source},${next.source} would be split at its comma (for two items, add a space after it)`;
    }
  }
  return undefined;
}
