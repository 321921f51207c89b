import { existsSync } from "node:fs";
import * as z from "zod";
import type { Baseline } from "../../core/baseline.ts";
import { invalid } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { readText } from "../../io/text.ts";

const baselineFormat = 1;
const names = z.array(z.string());

const baselineSchema = z.object({
  format: z.literal(baselineFormat),
  suite: z.string(),
  repeats: z.int().positive(),
  metrics: names,
  scorers: z.record(z.string(), z.object({ hash: z.string(), metrics: names, versions: names.optional() })),
  reads: names.optional(),
  unstable: names,
  cases: z.array(
    z.object({
      id: z.string(),
      hash: z.string(),
      question: z.string().optional(),
      scores: z.record(z.string(), z.array(z.number())),
    }),
  ),
});

const replace = "restore one version of it, or replace it whole and unchecked with `bareme baseline SUITE --accept`";

export async function readBaseline(file: string): Promise<Baseline> {
  if (!existsSync(file))
    throw invalid("there is no such baseline yet", {
      file,
      fix: "measure it with `bareme baseline SUITE`, and commit it",
    });
  const text = await readText(file, { notify: () => undefined });
  const parsed = baselineSchema.safeParse(parseKnown(text, file));
  if (parsed.success) return parsed.data;
  const conflict = text.split("\n").findIndex((line) => line.startsWith("<<<<<<<"));
  if (conflict >= 0) throw invalid("this baseline holds a merge conflict", { file, line: conflict + 1, fix: replace });
  throw invalid("this is not a baseline that Barème wrote, or it has been damaged", {
    file,
    fix: replace,
  });
}

/** The baseline that a new one would replace. One of a later format never is, and a damaged one only if `accept`ed. */
export async function readReplaced(file: string, accept: boolean): Promise<Baseline | undefined> {
  if (!existsSync(file)) return undefined;
  const text = await readText(file, { notify: () => undefined });
  const { data } = baselineSchema.safeParse(parseKnown(text, file));
  return data ?? (accept ? undefined : readBaseline(file));
}

function parseKnown(text: string, file: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (isObject(value) && typeof value.format === "number" && value.format > baselineFormat) {
    const message = `this baseline has format ${value.format}, and this version of Barème reads up to ${baselineFormat}`;
    throw invalid(message, { file, fix: "upgrade Barème" });
  }
  return value;
}

/** A line per case, so that a diff shows which cases moved. */
export function* baselineText({ cases, ...head }: Baseline): Generator<string> {
  yield `${JSON.stringify(head, null, 2).slice(0, -2)},\n  "cases": [\n`;
  for (const [index, one] of cases.entries())
    yield `    ${JSON.stringify(one)}${index < cases.length - 1 ? "," : ""}\n`;
  yield "  ]\n}\n";
}
