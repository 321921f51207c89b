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
import { SearchableCorpus } from "./corpus.ts";
import type { CaseSpec, Drafter, DraftingInputs } from "./drafter.ts";
import { corpusDrafter } from "./from-corpus/drafter.ts";
import { type Criteria, personaDrafter, personasFile } from "./from-personas/drafter.ts";
import { lacking, listed, scaled, sumOf } from "./quotas.ts";

const defaultCount = 30;

/** Loads the suite's drafting model, settings and corpus. Nothing is called. */
export async function loadInputs(
  { suite, emit }: Session,
  seed: number,
  corpusFolder?: string,
): Promise<DraftingInputs> {
  const { config, resources } = suite;
  const settings = (config.generate ?? {}) as GenerateSettings;
  const { model } = settings;
  const { id, ...options } = typeof model === "string" || isSdkModel(model) ? { id: model } : { ...model };
  if (!id)
    throw invalid("no model is named to draft with", { fix: "pass --model provider:model, or set generate.model" });
  const folder = corpusFolder ? shownPath(corpusFolder) : config.corpus && resources.resolve(config.corpus);
  const onProblem = (problem: Problem): void => emit({ type: "warnings", problems: [problem] });
  return {
    model: await resources.model({ ...options, id }),
    settings,
    resources,
    seed,
    instructions: settings.instructions && (await resources.readPrompt(settings.instructions)).text,
    counts: config.verify?.counts,
    corpus: folder ? await SearchableCorpus.read(folder, { notify: resources.notify, onProblem }) : undefined,
  };
}

export async function drafterOf(suite: Suite, inputs: DraftingInputs): Promise<Drafter> {
  const { settings, resources, corpus } = inputs;
  if (settings.personas !== undefined) {
    const file = suite.resources.resolve(settings.personas);
    const yaml = parseYaml(await resources.readText(settings.personas), file);
    const recipe = validate(personasFile, yaml.value, {
      value: yaml.value,
      placeOf: (path) => ({ file, line: yaml.lineOf(path) }),
      spellingOf: (path) => yaml.spellingOf(path),
      caseAt: () => undefined,
    });
    return personaDrafter(inputs, { ...recipe, file }, criteriaOf(suite));
  }
  if (corpus) return corpusDrafter(inputs, corpus);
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

/** The specs that bring a file to `wanted` cases, in the proportions of the suite's counts. */
export function planCases(
  drafter: Drafter,
  { counts, resources }: DraftingInputs,
  existing: readonly Case[],
  wanted?: number,
): CaseSpec[] {
  const declared = counts && sumOf(counts);
  const total = wanted ?? (declared || defaultCount);
  if (counts && declared) {
    if (total !== declared) {
      resources.notify(
        `verify.counts asks for ${count(declared, "case")}, not ${total}: its proportions are kept, but \`bareme verify\` will object until the two agree`,
      );
    }
    return drafter.plan(listed(lacking(scaled(counts, total), existing)), existing);
  }
  if (counts) throw invalid("verify.counts asks for no case", { fix: "give a category a count above 0" });
  const missing = Math.max(0, total - existing.length);
  // With no counts to meet, a case of any category counts toward the total.
  const categories = drafter.shares && listed(scaled(lacking(scaled(drafter.shares, total), existing), missing));
  return drafter.plan(categories ?? Array.from({ length: missing }, () => undefined), existing);
}
