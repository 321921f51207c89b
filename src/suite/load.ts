import { InvalidInput, type Problem } from "../core/errors.ts";
import type { BaselineRule, ThresholdGate } from "../core/gate.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import type { Overrides } from "../core/run.ts";
import type { Scorer } from "../core/scorer.ts";
import { isCredentialName } from "../core/secrets/recognise.ts";
import { hidden, isSecretName, type Secrets } from "../core/secrets.ts";
import type { Parts, SuiteTarget } from "../core/suite.ts";
import type { Where } from "../core/where.ts";
import { scoringConversations } from "../scorers/conversation.ts";
import { refusingSuspectAnswers } from "../targets/suspect-answers.ts";
import type { SettingPath, SuiteDocument, SuiteLocation } from "./document.ts";
import { forDrafting, override } from "./overrides.ts";
import { buildScorer, buildTarget, claimNames, collectProblems, inVariant } from "./parts.ts";
import { type OpenResources, openResources, type ResourceOptions } from "./resources.ts";
import { isInlineCase, type SuiteConfig, suiteSchema } from "./schema.ts";
import { noteArguments, noteSettings, noteSubstitutions } from "./secrets.ts";
import { at, describePath, validate } from "./validate.ts";
import { fillVariables, isPlain, mapTexts, type Substitution, withVariableNames } from "./variables.ts";

/**
 * What a suite is loaded for, which says how much of it must be in place. To `plan` a run needs no key, and to `check`
 * it not even a target. To `score` needs no target, and to `draft` only the drafter.
 */
export type SuiteUse = "check" | "plan" | "run" | "score" | "draft";

export interface LoadOptions extends ResourceOptions {
  readonly overrides: Overrides;
  readonly use: SuiteUse;
  /** The variant's values as they are stored. */
  readonly named?: JsonObject;
}

type SuiteGate = ThresholdGate | Omit<BaselineRule, "content">;

/** A suite with its parts built. Nothing has been called, and its cases are still to be read. */
export interface Suite extends Parts, SuiteLocation {
  readonly config: SuiteConfig;
  /** The configuration without secrets, functions or cases, and with its variables by their names. */
  readonly snapshot: Json;
  readonly gates: readonly SuiteGate[];
  readonly document: SuiteDocument;
  readonly resources: OpenResources;
  /** What is wrong so far. Verification goes on, so as to list every problem at once. */
  readonly problems: readonly Problem[];
  /** False when a scorer could not be built. */
  readonly hasAllScorers: boolean;
  close(): Promise<void>;
}

/** `document` is that of one variant: see `withFactors`. */
export async function loadSuite(
  document: SuiteDocument,
  location: SuiteLocation,
  options: LoadOptions,
): Promise<Suite> {
  const { env, secrets, overrides, use, notify, named } = options;
  const { value, substitutions } = fillVariables(document.value, env);
  const drafts = use === "draft";
  const written = (drafts ? forDrafting : override)(value as Record<string, unknown>, overrides);
  // The keys of a target that is replaced or left out may still be in its stored answers.
  for (const settings of [value, written]) noteSettings(settings, secrets);
  // A drafting run is resumed by comparing its stored settings themselves.
  noteSubstitutions(substitutions, secrets, !drafts);
  noteArguments(value, substitutions, secrets);
  const unset = substitutions.filter(({ origin }) => origin === "unset");
  // Stored answers need neither the target nor the user's model, but a `user` says how the cases are read.
  if (use === "score") Object.assign(written, { target: {}, user: written.user && { model: "compatible:user" } });
  const needed = unset.filter(({ path: [key] }) => key === "corpus" || (key === "generate") === drafts);
  const problems = unsetProblems(needed, written, document, use === "check" || use === "plan");
  if (problems.some(({ severity }) => severity === "error")) throw new InvalidInput(problems);
  // A set of cases is often written, and checked against its corpus, before there is an assistant.
  const lacksTarget = use === "check" && written.target === undefined;
  if (lacksTarget) {
    written.target = {};
    problems.push({
      severity: "warning",
      file: location.file,
      message: "has no target",
      fix: "add one before you run it",
    });
  }
  if (use === "check") problems.push(...nameOpenModels(written, document));
  const { matrix, ...settings } = written;
  const config = validate(suiteSchema, withBareScorers(settings), document) as SuiteConfig;

  const resources = openResources(location.folder, options, substitutions);
  const build = <T>(path: SettingPath, make: () => Promise<T>): Promise<T | undefined> =>
    collectProblems(problems, document.placeOf(path), make);
  const make = async (): Promise<SuiteTarget> =>
    inVariant(await buildTarget(config, document, resources), matrix as JsonObject, named);
  const target = use === "score" || drafts || lacksTarget ? undefined : await build(["target"], make);
  const scorers: Scorer[] = [];
  const taken = new Set<string>();
  const wanted = drafts ? [] : (config.scorers ?? ["checks"]);
  const refusals = wanted
    .map((entry) => (typeof entry === "object" && "checks" in entry ? entry.checks?.refusals : undefined))
    .find(Boolean);
  for (const [index, entry] of wanted.entries()) {
    await build(["scorers", index], async () => {
      const scorer = await buildScorer(entry, index, document, { ...resources, refusals });
      claimNames(scorer, taken);
      scorers.push(scorer);
    });
  }
  for (const { name, models } of scorers) {
    const own = models?.find(({ id }) => target?.models?.some((model) => model.id === id));
    if (own) notify(`${own.id} is both the target and the judge "${name}": models tend to favour their own answers`);
  }

  // What a model says is its own words, which no code wrote.
  const isModel = target ? target.models?.length : at(value, ["target", "model"]);
  return {
    ...location,
    name: config.name ?? location.name,
    config,
    snapshot: snapshotOf(config, substitutions, secrets),
    target,
    scorers: (isModel ? scorers : refusingSuspectAnswers(scorers)).map(scoringConversations),
    // Gates choose among the cases as they are stored.
    gates: (config.gates ?? []).map((gate, index) =>
      "where" in gate && gate.where
        ? { ...gate, where: secrets.seal(whereAsText(gate.where, ["gates", index, "where"], document), false).value }
        : (gate as SuiteGate),
    ),
    secrets,
    document,
    resources,
    problems,
    hasAllScorers: scorers.length === wanted.length,
    close: async () => void (await Promise.all([target, ...scorers].map((part) => part?.close?.()))),
  };
}

/** A variable is not missed where an override replaced it, and a key is not needed to check a suite offline. */
function unsetProblems(
  unset: readonly Substitution[],
  suite: unknown,
  document: SuiteDocument,
  offline: boolean,
): Problem[] {
  return unset
    .filter(({ name, path }) =>
      [at(suite, path)].some((text) => typeof text === "string" && text.includes(`\${${name}}`)),
    )
    .map(({ name, path }) => ({
      severity: offline && [name, String(path.at(-1))].some(mayNameKey) ? "warning" : "error",
      ...document.placeOf(path),
      message: `${describePath(path)} needs the variable ${name}, which is not set`,
      fix: `set it in the environment, or add ${name}=... to .env`,
    }));
}

const mayNameKey = (name: string): boolean => isSecretName(name) || isCredentialName(name);

/** A preset leaves its models to the command line. Its cases can be checked without them, so each gets a name for now. */
function nameOpenModels(suite: Record<string, unknown>, document: SuiteDocument): Problem[] {
  const judges = Array.isArray(suite.scorers)
    ? suite.scorers.map((_, index) => ["scorers", index, "judge", "model"])
    : [];
  return [["target", "model"], ...judges].flatMap((path): Problem[] => {
    const model = at(suite, path);
    if (!isPlain(model) || model.id !== undefined) return [];
    const flag = path[0] === "target" ? "model" : "judge";
    Object.assign(model, { id: `compatible:${flag}`, baseUrl: "http://127.0.0.1" });
    const fix = `give --${flag} provider:model when you run it`;
    return [{ severity: "warning", ...document.placeOf(path), message: `${describePath(path)} names no model`, fix }];
  });
}

/** `- checks` and `- checks:` both mean `- checks: {}`. */
function withBareScorers(suite: Record<string, unknown>): Record<string, unknown> {
  if (!Array.isArray(suite.scorers)) return suite;
  const filled = (entry: Record<string, unknown>): object =>
    Object.fromEntries(Object.entries(entry).map(([name, options]) => [name, options ?? {}]));
  return {
    ...suite,
    scorers: suite.scorers.map((entry) => (isPlain(entry) && !("score" in entry) ? filled(entry) : entry)),
  };
}

function whereAsText(where: Record<string, unknown>, path: SettingPath, document: SuiteDocument): Where {
  const text = (value: unknown, ...rest: SettingPath): string =>
    (typeof value === "number" && document.spellingOf([...path, ...rest])) || String(value);
  return Object.fromEntries(
    Object.entries(where).map(([field, values]) => [
      field,
      Array.isArray(values) ? values.map((value, index) => text(value, field, index)) : text(values, field),
    ]),
  );
}

function snapshotOf(config: SuiteConfig, substitutions: readonly Substitution[], secrets: Secrets): Json {
  const named = mapTexts(config, (text, path) => {
    const named = withVariableNames(text, path, substitutions);
    if (named !== text || /\$\{\w+\}/.test(text)) return named;
    return path.includes("headers") && isSecretName(String(path.at(-1))) ? hidden : text;
  }) as SuiteConfig;
  const cases = Array.isArray(named.cases) ? named.cases.filter((item) => !isInlineCase(item)) : named.cases;
  const plain = (_key: string, value: unknown): unknown => {
    if (typeof value === "function") return `[function ${value.name}]`;
    return isObject(value) && !isPlain(value) ? "[object]" : value;
  };
  return secrets.byName(JSON.parse(JSON.stringify({ ...named, cases }, plain)));
}
