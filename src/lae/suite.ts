import { readFileSync } from "node:fs";
import type { SuiteConfig } from "../index.ts";
import { packagePath } from "../io/paths.ts";
import { parseYaml } from "../io/yaml.ts";
import { judgeModel, type Mode, type NamedModel, testedModel } from "./models.ts";
import type { EvaluationSettings } from "./settings.ts";

type LegalTarget = Exclude<SuiteConfig["target"], (...args: never[]) => unknown>;
type Scorers = NonNullable<SuiteConfig["scorers"]>;
type Judge = NonNullable<Extract<Scorers[number], { judge?: unknown }>["judge"]>;

/** What is known of the preset's file, which ships with this code. */
interface Preset extends SuiteConfig {
  readonly cases: { readonly hub: string };
  readonly target: LegalTarget & { readonly system: string };
  readonly scorers: [{ judge: Judge & { readonly model: object; readonly rubric: string } }, ...Scorers];
}

/** The suites built here have no folder, so they hold the preset's prompts as text. */
const presetFile = (name: string): string => readFileSync(packagePath("presets", "legal", name), "utf8");

export const preset = parseYaml(presetFile("suite.yaml"), "legal").value as unknown as Preset;

const strictRetries = [{ temperature: 0.1 }, { temperature: 0.2, extraBody: { repetition_penalty: 1.05 } }];

/** The preset with the models and settings that the variables give. */
export function suiteOf(settings: EvaluationSettings, mode: Mode): SuiteConfig {
  const target = targetOf(testedModel(settings, mode), settings);
  return {
    name: preset.name,
    cases: preset.cases,
    target: {
      ...target,
      name: targetName(settings, mode),
      system: mode === "chat" ? undefined : target.system,
      retryLoops: mode === "strict" ? strictRetries : undefined,
    },
    scorers: scorersOf(judgeModel(settings.env)),
  };
}

export const targetName = ({ modelName }: EvaluationSettings, mode: Mode): string => `${modelName} (${mode})`;

export function targetOf(model: NamedModel, { extractSolutionTags }: EvaluationSettings): LegalTarget {
  const { system, clean } = preset.target;
  return { model, system: presetFile(system), clean: extractSolutionTags ? clean : { markdown: clean?.markdown } };
}

export function scorersOf(model: NamedModel): Scorers {
  const [{ judge }, ...others] = preset.scorers;
  return [{ judge: { ...judge, model: { ...judge.model, ...model }, rubric: presetFile(judge.rubric) } }, ...others];
}
