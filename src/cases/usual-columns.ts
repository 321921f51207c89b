import { fieldAliases } from "../core/case-field.ts";
import { keysNamed, usualNames } from "../core/column-names.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { nameKey } from "../core/names.ts";
import type { Column } from "./column.ts";

/** Ordinary columns, by their name in a case's `fields`. */
export type NamedColumns = ReadonlyMap<string, Column>;

/** The objects in which LangSmith, promptfoo, lm-eval, OpenAI's evals and ARC nest a case's fields. */
const wrappers = ["inputs", "vars", "outputs", "reference_outputs", "doc", "item", "question"];

/** The keys of a record's wrappers, as paths. */
export function wrappedPaths(values: JsonObject): string[] {
  return wrappers.flatMap((key) => {
    const wrapper = values[key];
    if (!isObject(wrapper)) return [];
    if (key === "question")
      return "stem" in wrapper && "choices" in wrapper ? ["question.stem", "question.choices"] : [];
    return Object.keys(wrapper).map((inner) => `${key}.${inner}`);
  });
}

/** The columns that have one of the names, best first. A wrapper stands for its only key, and never for several. */
export function columnsNamed(columns: NamedColumns, names: readonly string[]): Column[] {
  const keys = [...columns.keys()];
  const within = (wrapper: string): string[] => keys.filter((key) => key.startsWith(`${wrapper}.`));
  const wrapped = wrappers.flatMap((wrapper) => {
    const inner = within(wrapper).map((key) => key.slice(wrapper.length + 1));
    return keysNamed(inner, names).map((key) => `${wrapper}.${key}`);
  });
  const own = keysNamed(keys, names).flatMap((key) => (within(key).length === 1 ? within(key) : key));
  const found = [...own.filter((key) => within(key).length === 0), ...wrapped];
  return [...new Set(found)].flatMap((key) => columns.get(key) ?? []);
}

/** The question. Several inputs are one JSON question, so that none is dropped, unless one may be the right answer. */
export function usualInput(columns: NamedColumns): Column | undefined {
  const { sure, likely } = usualReferences(columns, true);
  const several = ["inputs", "vars"].find((wrapper) => {
    const isWithin = (path: string): boolean => path.startsWith(`${wrapper}.`);
    return [...columns.keys()].filter(isWithin).length > 1 && ![...sure, ...likely].some(({ path }) => isWithin(path));
  });
  const [best] = columnsNamed(columns, ["input", ...fieldAliases.input, ...usualNames.input]);
  return columns.get(several ?? "") ?? best;
}

/** The columns that may hold the right answer, best first: those that can mean nothing else, and the others. */
export function usualReferences(columns: NamedColumns, hasChoices: boolean): { sure: Column[]; likely: Column[] } {
  const besideRetrieval = columnsNamed(columns, usualNames.passages).length > 0;
  const names = [...usualNames.maybeExpected, ...(hasChoices ? usualNames.rightChoice : [])];
  return {
    sure: columnsNamed(columns, ["reference", "expected", ...usualNames.expected]),
    // Ragas calls `answer` what the assistant said about its `contexts`.
    likely: columnsNamed(columns, besideRetrieval ? names.filter((name) => !usualNames.answer.includes(name)) : names),
  };
}

const choiceColumn = /^(?:(?:choice|option|choix|選択肢)_?([a-z]|\d)|([a-z]))$/;

/** One column of choices, or one for each: `A`, `B`…, `option_a`… or `choice0`…. */
export function usualChoices(columns: NamedColumns): Column | undefined {
  const [listed] = columnsNamed(columns, usualNames.choices);
  if (listed) return listed;
  const labelled = new Map(
    [...columns].map(([name, column]) => [choiceColumn.exec(nameKey(name))?.slice(1).join("").toUpperCase(), column]),
  );
  const labels = ["ABCDEFGHIJ", "0123456789", "123456789"]
    .map((all) => [...all].filter((_, index) => [...all.slice(0, index + 1)].every((label) => labelled.has(label))))
    .find((run) => run.length > 1);
  if (!labels) return undefined;
  return {
    path: labels.map((label) => labelled.get(label)?.path).join(", "),
    read: (values) => labels.map((label) => ({ label, text: labelled.get(label)?.read(values) ?? null })),
  };
}

const hintsAtAnswer = /answer|truth|gold|expect|ideal|target|solution|label|correct|output|reponse|attendu|正解|答/;

/** The column that most looks like a right answer, among those that are not read as one. */
export function likelyReference(columns: NamedColumns): string | undefined {
  const hinted = [...columns].filter(([name]) => hintsAtAnswer.test(nameKey(name)));
  const isOther = (name: string): boolean =>
    /incorrect|wrong|actual|model|generated|^is_|_(?:id|type|start|tools|contexts?)$/.test(nameKey(name));
  return hinted.find(([name]) => !isOther(name))?.[1].path;
}
