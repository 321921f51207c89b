import * as z from "zod";
import { InvalidInput, invalid, messageOf, type Problem } from "../../../core/errors.ts";
import { nameKey, nearest, suggest } from "../../../core/names.ts";
import type { Resources } from "../../../core/resources.ts";
import { parseYaml } from "../../../io/yaml.ts";
import { type CategoryOptions, categoryOptions, type GenerateSettings } from "../../../suite/generate-options.ts";

/** What kind of case a category holds. */
export interface Category extends Required<Pick<CategoryOptions, "expects" | "documents">> {
  readonly asks: readonly string[];
  readonly translated?: boolean;
  readonly seeks?: string;
}

/** What each of these categories means: as the suite describes it, over what is built in under that name. */
export async function describeCategories(
  names: readonly string[],
  own: GenerateSettings["categories"],
  resources: Resources,
): Promise<Map<string, Category>> {
  const file = resources.asset("drafting/categories.yaml");
  const builtIn = z.record(z.string(), categoryOptions).parse(parseYaml(await resources.readText(file), file).value);

  function inherit(options: CategoryOptions = {}): CategoryOptions {
    if (options.like === undefined) return options;
    const parent = named(builtIn, options.like);
    if (parent) return { ...inherit(parent), ...options };
    throw invalid(`there is no built-in category "${options.like}"`, {
      fix: suggest(options.like, Object.keys(builtIn)),
    });
  }

  const categories = new Map<string, Category>();
  const problems: Problem[] = [];
  for (const name of names) {
    const written = named(own ?? {}, name);
    const options = { ...named(builtIn, name), ...(typeof written === "string" ? { ask: written } : written) };
    const { ask, expects = "answer", documents = 1, translated, seeks } = inherit(options);
    if (ask === undefined) problems.push(unknown(name, Object.keys(builtIn)));
    else categories.set(name, { asks: [ask].flat(), expects, documents, translated, seeks });
  }
  if (problems.length > 0) throw new InvalidInput(problems);
  return categories;
}

/** A test of whether a line matches the category's `seeks`. */
export function linePattern({ seeks = "" }: Category): (line: string) => boolean {
  try {
    const pattern = new RegExp(seeks, "u");
    return (line) => pattern.test(line);
  } catch (error) {
    throw invalid(`\`seeks\` cannot be read: ${messageOf(error)}`, { fix: "write a JavaScript regular expression" });
  }
}

function named<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.entries(table).find(([key]) => nameKey(key) === nameKey(name))?.[1];
}

function unknown(name: string, known: readonly string[]): Problem {
  const description = `{ like: ${nearest(name, known) ?? known[0]} }`;
  return {
    severity: "error",
    message: `nothing says what kind of question the category "${name}" holds`,
    fix: `under generate.categories, write ${name}: A question on…, or ${name}: ${description}`,
  };
}
