import { invalid } from "../core/errors.ts";
import type { ModelOptions } from "../core/model-spec.ts";
import { suggest } from "../core/names.ts";
import type { Environment } from "../core/resources.ts";
import type { EvaluationSettings } from "./settings.ts";

/** How `MODEL_ENDPOINT` is asked. */
export type Mode = "generate" | "chat" | "strict";

export function modeOf(chat = false, strict = false): Mode {
  return strict ? "strict" : chat ? "chat" : "generate";
}

export type NamedModel = ModelOptions & { readonly id: string };

export interface Host {
  readonly provider: string;
  readonly keys: readonly string[];
}

/** The hosted services, under the Python tool's names for them. */
export const hosts: ReadonlyMap<string, Host> = new Map([
  ["openai", { provider: "openai", keys: ["OPENAI_API_KEY"] }],
  ["mistral", { provider: "mistral", keys: ["MISTRAL_API_KEY"] }],
  ["claude", { provider: "anthropic", keys: ["ANTHROPIC_API_KEY", "CLAUDE_API_KEY"] }],
  ["gemini", { provider: "google", keys: ["GOOGLE_API_KEY", "GEMINI_API_KEY"] }],
]);

const judgeHint = "or name another judge with EVALUATOR_PROVIDER";
/** A plain endpoint's own cap may be a few words, which would cut every verdict short. */
const verdictTokens = 4096;
const plainEndpoint = /\/(generate|chat)\/?(\?|$)/;

export function hostNamed(name: string, source: string, others: readonly string[] = []): Host {
  const wanted = name.toLowerCase();
  const host = hosts.get(wanted) ?? [...hosts.values()].find(({ provider }) => provider === wanted);
  if (host) return host;
  throw invalid(`${source} is "${name}", which is not a provider`, {
    fix: suggest(name, [...hosts.keys(), ...others]),
  });
}

export function hostedModel({ provider, keys }: Host, name: string, env: Environment): NamedModel {
  const id = `${provider}:${name}`;
  return { id, apiKey: keyOf(id, keys, env) };
}

/** No hosted model is called by default: names expire, and a score must say whose it is. */
function nameIn(variable: string, { provider }: Host, env: Environment): string {
  const name = env[variable];
  if (name) return name;
  throw invalid(`${variable} is not set`, {
    fix: `set it in the environment or in .env, to the name of one of ${provider}'s models`,
  });
}

/** The model under test. */
export function testedModel({ env, modelName, temperature, maxTokens }: EvaluationSettings, mode: Mode): NamedModel {
  if (env.EXTERNAL_PROVIDER) {
    const host = hostNamed(env.EXTERNAL_PROVIDER, "EXTERNAL_PROVIDER");
    return { ...hostedModel(host, nameIn("EXTERNAL_MODEL", host, env), env), temperature, maxTokens };
  }
  const url = addressOf("MODEL_ENDPOINT", env, "or name a hosted model with EXTERNAL_PROVIDER and EXTERNAL_MODEL");
  const common = { id: `endpoint:${modelName}`, temperature, maxTokens };
  if (mode === "generate") return { ...common, baseUrl: url.href, api: "completion", template: "chatml" };
  url.pathname = url.pathname.replace(/\/generate(?=\/?$)/, "/chat");
  const chat = { ...common, baseUrl: url.href, api: "chat", topP: 0.9 } as const;
  if (mode === "strict") return { ...chat, temperature: 0.01, extraBody: { do_sample: true } };
  // Servers refuse to sample at a temperature of 0.
  return { ...chat, extraBody: { do_sample: temperature > 0 } };
}

export function judgeModel(env: Environment): NamedModel {
  const { EVALUATOR_PROVIDER: provider = "azure", EVALUATOR_MODEL: name } = env;
  const ownFirst = (keys: readonly string[]): string[] => [...keys.map((key) => `EVALUATOR_${key}`), ...keys];
  if (/^azure$/i.test(provider)) {
    const id = `azure:${env.AZURE_OPENAI_DEPLOYMENT_NAME ?? (env.EVALUATOR_PROVIDER && name) ?? "gpt-4o"}`;
    const baseUrl = addressOf("AZURE_OPENAI_ENDPOINT", env, judgeHint).href;
    return { id, baseUrl, apiKey: keyOf(id, ownFirst(["AZURE_OPENAI_API_KEY"]), env) };
  }
  if (/^local$/i.test(provider)) return localJudge(name ?? "local", env);
  const host = hostNamed(provider, "EVALUATOR_PROVIDER", ["azure", "local"]);
  const model = hostedModel({ ...host, keys: ownFirst(host.keys) }, nameIn("EVALUATOR_MODEL", host, env), env);
  // A plain endpoint is left over from a local judge, and must not be sent a hosted service's key.
  if (!env.EVALUATOR_ENDPOINT || plainEndpoint.test(env.EVALUATOR_ENDPOINT)) return model;
  return { ...model, baseUrl: addressOf("EVALUATOR_ENDPOINT", env, "or remove it").href };
}

function localJudge(name: string, env: Environment): NamedModel {
  const url = addressOf("EVALUATOR_ENDPOINT", env, judgeHint);
  const apiKey = env.EVALUATOR_API_KEY && reference("EVALUATOR_API_KEY");
  if (plainEndpoint.test(url.href))
    return { id: `endpoint:${name}`, baseUrl: url.href, apiKey, maxTokens: verdictTokens };
  if (url.pathname === "/") url.pathname = "/v1";
  return { id: `compatible:${name}`, baseUrl: url.href, apiKey };
}

function addressOf(variable: string, env: Environment, otherwise: string): URL {
  const address = env[variable];
  if (address && /^https?:\/\//i.test(address) && URL.canParse(address)) return new URL(address);
  throw invalid(`${variable} is not ${address ? "an http:// or https:// address" : "set"}`, {
    fix: `set it in the environment or in .env, ${otherwise}`,
  });
}

/** A missing key is found here, before any answer is paid for. */
function keyOf(id: string, variables: readonly string[], env: Environment): string {
  const variable = variables.find((name) => env[name]);
  if (variable) return reference(variable);
  throw invalid(`${id} has no key`, { fix: `set one of these in the environment or in .env: ${variables.join(", ")}` });
}

/** A suite holds the name of a key's variable, never the key. */
const reference = (variable: string): string => `\${${variable}}`;
