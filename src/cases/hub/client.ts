import { readFile } from "node:fs/promises";
import type { IncomingHttpHeaders, IncomingMessage, RequestOptions } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, InvalidInput, invalid, messageOf, StopRun } from "../../core/errors.ts";
import { isWebAddress } from "../../core/http.ts";
import { onUnreachable, type Route, Routes } from "../../io/http/routes.ts";
import { type HubOptions, type HubSource, HubUnreachable, hubHome, localFileFix } from "./source.ts";

export interface HubReply {
  readonly headers: IncomingHttpHeaders;
  readonly body: AsyncIterable<Buffer>;
  /** The revision that the Hub says it serves. */
  readonly commit: string | undefined;
}

export interface HubClient {
  readonly endpoint: string;
  /** Reads a reply of status 2xx. A request that fails for a passing cause is sent again, and `read` starts over. */
  ask<T>(method: "GET" | "HEAD", url: string, read: (reply: HubReply) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

class Busy extends Error {
  readonly seconds: number | undefined;

  constructor(status: number, headers: HubReply["headers"]) {
    super(`it answered with HTTP ${status}`);
    const asked = /\bt=(\d+)/.exec(`${status === 429 && headers.ratelimit}`)?.[1] ?? headers["retry-after"];
    this.seconds = Number.isFinite(Number(asked)) ? Number(asked) : undefined;
  }
}

class Unreachable extends Error {}

const attempts = 4;
const mostRedirects = 10;
/** The Hub counts requests over five minutes. */
const longestWait = 300;

export async function connect(source: HubSource, { env, secrets, notify }: HubOptions): Promise<HubClient> {
  const endpoint = (env.HF_ENDPOINT?.trim() || "https://huggingface.co").replace(/\/+$/, "");
  if (!isWebAddress(endpoint)) {
    throw invalid("HF_ENDPOINT is not a web address", { fix: "write it in full, as in https://huggingface.co" });
  }
  const { origin } = new URL(endpoint);
  const token = await tokenOf(env);
  secrets.add(token);
  const timeout = Number(env.HF_HUB_DOWNLOAD_TIMEOUT) || 30;
  const routes = new Routes(env, secrets);

  async function follow(method: "GET" | "HEAD", address: string): Promise<HubReply> {
    let url = new URL(address);
    let commit: string | undefined;
    for (let redirects = 0; redirects <= mostRedirects; redirects++) {
      const sent = {
        "user-agent": "bareme",
        ...(token && url.origin === origin && { authorization: `Bearer ${token}` }),
      };
      const body = await open(await routes.to(url), url, { method, headers: sent }, timeout);
      const [status, headers] = [Number(body.statusCode), body.headers];
      if (method === "HEAD" || status >= 300) body.resume();
      commit ??= /^[\w-]+$/.exec(`${headers["x-repo-commit"] ?? ""}`)?.[0];
      if (status < 300) return { headers, body, commit };
      if (status === 408 || status === 429 || status >= 500) throw new Busy(status, headers);
      if (status >= 400 || !headers.location) {
        const code = url.origin === origin ? `${headers["x-error-code"] ?? status}` : "";
        throw refusal(code, `HTTP ${status} from ${url.host}`, source, `${origin}/datasets/${source.hub}`, !!token);
      }
      if (method === "HEAD" && commit) return { headers, body, commit };
      url = new URL(`${headers.location}`, url);
    }
    throw invalid(`the Hub redirects endlessly for ${source.hub}`, { fix: `check HF_ENDPOINT, or ${localFileFix}` });
  }

  return {
    endpoint,
    async ask(method, url, read) {
      for (let attempt = 1; ; attempt++) {
        try {
          return await read(await follow(method, url));
        } catch (error) {
          if (error instanceof InvalidInput) throw error;
          if (error instanceof StopRun) throw invalid(error.message);
          const seconds = (error instanceof Busy ? error.seconds : undefined) ?? 0.1 * 2 ** attempt;
          if (attempt === attempts || seconds > longestWait || isOffline(error)) {
            const message = `could not get ${source.hub} from the Hub at ${origin}: ${secrets.hide(describe(error))}`;
            const fix = `you may be offline: check the network and HTTPS_PROXY and try again, or ${localFileFix}`;
            throw new HubUnreachable([{ severity: "error", message, fix }]);
          }
          if (seconds >= 1) notify(`the Hub asks for a pause: waiting ${seconds} s`);
          await sleep(seconds * 1000);
        }
      }
    },
    close: () => routes.close(),
  };
}

/** Resolves once a reply begins. Silence for `seconds`, before it or within its body, is a failure. */
function open(route: Route, url: URL, options: RequestOptions, seconds: number): Promise<IncomingMessage> {
  const outgoing = route.request(url, { ...options, agent: route.agent });
  const silence = (): Error => new Error(`it sent nothing for ${seconds} s`);
  let timer: NodeJS.Timeout;
  return new Promise<IncomingMessage>((resolve, reject) => {
    timer = setTimeout(() => {
      reject(silence());
      outgoing.destroy();
    }, seconds * 1000);
    onUnreachable(outgoing, route, (why) => reject(new Unreachable(why)));
    outgoing.on("error", reject);
    outgoing.on("response", (body) => resolve(body.setTimeout(seconds * 1000, () => body.destroy(silence()))));
    outgoing.end();
  }).finally(() => clearTimeout(timer));
}

/** The token in the environment, or else the one that `hf auth login` saved. */
async function tokenOf(env: HubOptions["env"]): Promise<string | undefined> {
  const saved = (): Promise<string> =>
    readFile(env.HF_TOKEN_PATH || join(hubHome(env), "token"), "utf8").catch(() => "");
  const token = (env.HF_TOKEN || env.HUGGING_FACE_HUB_TOKEN || (await saved())).trim();
  if (/[^!-~]/.test(token)) throw invalid("HF_TOKEN holds a space or a stray character", { fix: "copy it again" });
  return token || undefined;
}

function isOffline(error: unknown): boolean {
  if (error instanceof Unreachable) return true;
  return /^(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|E(NET|HOST)UNREACH)$/.test(codeOf(error) ?? "");
}

function describe(error: unknown): string {
  if (codeOf(error) === "ECONNRESET") return "the download was interrupted";
  return error instanceof AggregateError ? messageOf(error.errors[0]) : messageOf(error);
}

/** `code` is the Hub's own name for the error, or else the status. */
function refusal(
  code: string,
  reply: string,
  { hub, revision }: HubSource,
  page: string,
  hasToken: boolean,
): InvalidInput {
  const useToken = hasToken
    ? "check that HF_TOKEN is valid and may read it"
    : "set HF_TOKEN to a token that may read it";
  const explain = (message: string, fix: string): InvalidInput =>
    invalid(message, { fix: `${fix}; or ${localFileFix}` });
  switch (code) {
    case "GatedRepo":
      return explain(`the dataset ${hub} is gated`, `accept its terms at ${page}, then ${useToken}`);
    case "RevisionNotFound":
      return explain(`the dataset ${hub} has no revision "${revision ?? "main"}"`, "name a branch, a tag or a commit");
    case "EntryNotFound":
      return explain(`a file of the dataset ${hub} is missing from the Hub`, "try again, or name another `revision`");
    case "RepoNotFound":
    case "404":
      return explain(`the dataset ${hub} was not found on the Hub`, `check its name; if it is private, ${useToken}`);
    case "401":
    case "403":
      return explain(`the dataset ${hub} is missing, private or gated (${reply})`, `check its name, and ${useToken}`);
    default:
      return explain(`the download of ${hub} was refused (${reply})`, "check HF_ENDPOINT and HTTPS_PROXY");
  }
}
