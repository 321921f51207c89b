import type { Case } from "../../core/case.ts";
import { invalid, type Problem } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { isSdkModel } from "../../core/model-spec.ts";
import { count } from "../../core/wording.ts";
import type { Session } from "../../engine/session.ts";
import { shownPath } from "../../io/paths.ts";
import { parseYaml } from "../../io/yaml.ts";
import type { GenerateSettings } from "../../suite/generate-options.ts";
import type { Suite } from "../../suite/load.ts";
import { validate } from "../../suite/validate.ts";
import { fromCorpus } from "./drafting/from-corpus.ts";
import { type Criteria, fromPersonas } from "./drafting/from-personas.ts";
import { Library } from "./drafting/library.ts";
import type { Materials, Method, Slot } from "./drafting/method.ts";
import { personasFile } from "./drafting/personas-file.ts";
import { lacking, listed, scaled, sumOf } from "./drafting/quotas.ts";

const usualCount = 30;

/** Gathers what a suite gives drafting to work with. Nothing is called. */
export async function materialsOf({ suite, emit }: Session, seed: number, corpus?: string): Promise<Materials> {
  const { config, resources } = suite;
  const settings = (config.generate ?? {}) as GenerateSettings;
  const spec = settings.model;
  const { id, ...options } = typeof spec === "string" || isSdkModel(spec) ? { id: spec } : { ...spec };
  if (!id)
    throw invalid("no model is named to draft with", { fix: "pass --model provider:model, or set generate.model" });
  const folder = corpus ? shownPath(corpus) : config.corpus && resources.resolve(config.corpus);
  const onProblem = (problem: Problem): void => emit({ type: "warnings", problems: [problem] });
  return {
    model: await resources.model({ ...options, id }),
    settings,
    resources,
    seed,
    instructions: settings.instructions && (await resources.readPrompt(settings.instructions)).text,
    counts: config.verify?.counts,
    library: folder ? await Library.read(folder, { notify: resources.notify, onProblem }) : undefined,
  };
}

export async function methodOf(suite: Suite, materials: Materials): Promise<Method> {
  const { settings, resources, library } = materials;
  if (settings.personas !== undefined) {
    const file = suite.resources.resolve(settings.personas);
    const yaml = parseYaml(await resources.readText(settings.personas), file);
    const recipe = validate(personasFile, yaml.value, {
      value: yaml.value,
      placeOf: (path) => ({ file, line: yaml.lineOf(path) }),
      spellingOf: (path) => yaml.spellingOf(path),
      caseAt: () => undefined,
    });
    return fromPersonas(materials, { ...recipe, file }, criteriaOf(suite));
  }
  if (library) return fromCorpus(materials, library);
  throw invalid("this suite has nothing to draft from", {
    file: suite.file,
    fix: "name a folder of documents with `corpus` or --corpus, or a grid of personas with generate.personas",
  });
}

function criteriaOf({ config: { scorers = [] } }: Suite): Criteria | undefined {
  const all = scorers.flatMap((scorer) =>
    isObject(scorer) && "judge" in scorer && isObject(scorer.judge) ? Object.entries(scorer.judge.criteria ?? {}) : [],
  );
  return all.length > 0 ? Object.fromEntries(all) : undefined;
}

/** The slots that bring a file to `wanted` cases, in the proportions of the suite's counts. */
export function slotsOf(
  method: Method,
  { counts, resources }: Materials,
  held: readonly Case[],
  wanted?: number,
): Slot[] {
  const declared = counts && sumOf(counts);
  const total = wanted ?? (declared || usualCount);
  if (counts && declared) {
    if (total !== declared) {
      resources.notify(
        `verify.counts asks for ${count(declared, "case")}, not ${total}: its proportions are kept, but \`bareme verify\` will object until the two agree`,
      );
    }
    return method.plan(listed(lacking(scaled(counts, total), held)), held);
  }
  if (counts) throw invalid("verify.counts asks for no case", { fix: "give a category a count above 0" });
  const missing = Math.max(0, total - held.length);
  // With no counts to meet, a case of any category counts toward the total.
  const categories = method.shares && listed(scaled(lacking(scaled(method.shares, total), held), missing));
  return method.plan(categories ?? Array.from({ length: missing }, () => undefined), held);
}
