import { join, without } from "../address.ts";
import { chatCompletions } from "../chat-completions.ts";
import { firstSet, type Provider, type Setup } from "../provider.ts";

const versionVariables = ["AZURE_OPENAI_API_VERSION", "OPENAI_API_VERSION"];
const defaultApiVersion = "2024-12-01-preview";

/** Azure OpenAI. The model's name is that of its deployment. */
export const azure: Provider = {
  keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
  needsKey: true,
  urlVariables: ["AZURE_OPENAI_ENDPOINT"],
  otherVariables: ["AZURE_RESOURCE_NAME", ...versionVariables],
  address(given, _, { AZURE_RESOURCE_NAME: resource }) {
    return given ?? (resource ? `https://${resource}.openai.azure.com` : undefined);
  },
  notFoundHint: "The name must be that of a deployment.",
  priceList: "azure",
  open: (setup) => chatCompletions(chatUrl(setup), setup, { headers: setup.key ? { "api-key": setup.key } : {} }),
};

function chatUrl({ url, name, options, env }: Setup): string {
  const address = new URL(url);
  const inUrl = /\/v1(\/chat\/completions)?\/*$/.test(address.pathname)
    ? "v1"
    : address.searchParams.get("api-version");
  const version = options.apiVersion ?? inUrl ?? firstSet(env, versionVariables) ?? defaultApiVersion;
  address.searchParams.delete("api-version");
  const root = without(address.href, /\/openai(\/v1.*|\/deployments.*)?$|\/v1$/);
  if (version === "v1") return join(root, "/openai/v1/chat/completions");
  const query = new URLSearchParams({ "api-version": version });
  return join(root, `/openai/deployments/${encodeURIComponent(name)}/chat/completions?${query}`);
}
