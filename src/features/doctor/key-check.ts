import { messageOf } from "../../core/errors.ts";
import type { Environment } from "../../core/resources.ts";
import { Secrets } from "../../core/secrets.ts";
import { clip } from "../../core/wording.ts";
import { openHttp } from "../../io/http.ts";
import { join } from "../../models/address.ts";
import { errorMessageIn } from "../../models/failure.ts";
import { bearer, firstSet, type Headers } from "../../models/provider.ts";
import { providers } from "../../models/providers/index.ts";
import type { ModelCheck } from "./doctor.ts";

const timeoutMs = 30_000;

function headersFor(provider: string, key: string): Headers {
  if (provider === "anthropic") return { "x-api-key": key, "anthropic-version": "2023-06-01" };
  return provider === "google" ? { "x-goog-api-key": key } : bearer(key);
}

/** Tries the key in a variable where no model is named, by asking its provider for the list of models. */
export async function checkKey(provider: string, variable: string, env: Environment): Promise<ModelCheck> {
  const { address, urlVariables = [] } = providers.get(provider) ?? {};
  const [key, secrets, began] = [String(env[variable]), new Secrets(), performance.now()];
  const http = openHttp(env, secrets);
  const about = { model: provider, role: variable };
  secrets.add(key);
  try {
    const url = join(String(address?.(firstSet(env, urlVariables), { id: provider }, env)), "/models");
    secrets.addFromUrl(url);
    const signal = AbortSignal.timeout(timeoutMs);
    const { status, text } = await http.send({ url, method: "GET", headers: headersFor(provider, key), signal });
    if (status >= 300) throw new Error(`HTTP ${status}: ${errorMessageIn(text)}`);
    return { ...about, ok: true, seconds: (performance.now() - began) / 1000, reply: "the key is accepted" };
  } catch (error) {
    return { ...about, ok: false, error: `cannot list its models: ${clip(secrets.hide(messageOf(error)), 400)}` };
  } finally {
    await http.close();
  }
}
