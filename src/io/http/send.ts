import { unescape as percentDecoded } from "node:querystring";
import { promisify } from "node:util";
import type { Dispatcher } from "undici";
import { codeOf, messageOf } from "../../core/errors.ts";
import { largestReply, tooLarge } from "../../core/failed-reply.ts";
import type { HttpReply, HttpRequest } from "../../core/http.ts";
import type { Secrets } from "../../core/secrets.ts";
import { NetworkError } from "./network-error.ts";

interface RawReply extends Pick<HttpReply, "status" | "headers"> {
  readonly bytes: Buffer;
}

const mostRedirects = 5;
/** undici writes these itself, and refuses them in a request that was copied from a browser or from curl. */
const framingHeaders = new Set(["content-length", "transfer-encoding", "keep-alive", "expect"]);

/** Sends a request and reads its reply whole. */
export async function send(dispatcher: Dispatcher, request: HttpRequest, secrets?: Secrets): Promise<HttpReply> {
  let url = new URL(request.url);
  const sent = { ...request, headers: headersToSend(request.headers, basicAuth(url, secrets)) };
  for (let redirects = 0; ; redirects++) {
    const reply = await exchange(dispatcher, url, sent);
    const next = redirects < mostRedirects && redirectOf(reply, url, request.method);
    if (next) url = next;
    else {
      const { status, headers } = reply;
      const bytes = headers["content-encoding"] ? await decompress(reply) : reply.bytes;
      return { status, headers, text: decode(bytes, headers["content-type"]) };
    }
  }
}

/** The header for the login in an address. A server may echo it in Base64, so that form is a secret too. */
export function basicAuth({ href, username, password }: URL, secrets?: Secrets): string | undefined {
  if (!username && !password) return undefined;
  const login = Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64");
  secrets?.addFromUrl(href);
  secrets?.add(login);
  return `Basic ${login}`;
}

/** Of two spellings of one name the later wins, where undici would send both. */
function headersToSend(given: HttpRequest["headers"], authorization: string | undefined): HttpRequest["headers"] {
  const byName = new Map<string, [string, string]>([["user-agent", ["user-agent", "bareme"]]]);
  if (authorization) byName.set("authorization", ["authorization", authorization]);
  for (const header of Object.entries(given)) {
    const name = header[0].toLowerCase();
    if (!framingHeaders.has(name)) byName.set(name, header);
  }
  return Object.fromEntries(byName.values());
}

/** Within the origin only: undici's own redirects would carry `x-api-key`, and the body, to any other. */
function redirectOf({ status, headers: { location } }: RawReply, from: URL, method: string): URL | undefined {
  const keepsMethod = status === 307 || status === 308 || (method === "GET" && status >= 300 && status < 400);
  const to = keepsMethod && location ? URL.parse(location, from.href) : null;
  return to?.origin === from.origin ? to : undefined;
}

function exchange(dispatcher: Dispatcher, url: URL, { method, headers, body, signal }: HttpRequest): Promise<RawReply> {
  signal.throwIfAborted();
  const chunks: Buffer[] = [];
  let size = 0;
  let head: Pick<HttpReply, "status" | "headers">;
  let running: Dispatcher.DispatchController | undefined;
  return new Promise((resolve, reject) => {
    // undici cannot abort a request that has no connection yet, so the caller does not wait for it to.
    const abort = (): void => {
      reject(signal.reason);
      running?.abort(signal.reason);
    };
    signal.addEventListener("abort", abort);
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body },
      {
        onRequestStart(controller) {
          running = controller;
          if (signal.aborted) abort();
        },
        onResponseStart(_, status, received) {
          for (const name in received) if (Array.isArray(received[name])) received[name] = received[name].join(", ");
          head = { status, headers: received as HttpReply["headers"] };
        },
        onResponseData(controller, chunk) {
          size += chunk.length;
          if (size > largestReply) controller.abort(new NetworkError("rejected", tooLarge));
          else chunks.push(chunk);
        },
        onResponseEnd() {
          signal.removeEventListener("abort", abort);
          resolve({ status: head.status, headers: head.headers, bytes: Buffer.concat(chunks, size) });
        },
        onResponseError(_, error) {
          signal.removeEventListener("abort", abort);
          reject(error);
        },
      },
    );
  });
}

/** undici's decompression is experimental, and prints a warning that says so. */
async function decompress({ headers, bytes }: RawReply): Promise<Buffer> {
  const encoding = String(headers["content-encoding"]).toLowerCase();
  // Some servers put "identity", "none" or a charset there.
  if (bytes.length === 0 || !/gzip|deflate|br|zstd|compress/.test(encoding)) return bytes;
  const { brotliDecompress, unzip } = await import("node:zlib");
  if (!/^((x-)?gzip|deflate|br)$/.test(encoding)) {
    throw new NetworkError("rejected", `the reply is compressed as "${encoding}"; only gzip, deflate and br are read`);
  }
  try {
    return await (encoding === "br" ? promisify(brotliDecompress) : promisify(unzip))(bytes, {
      maxOutputLength: largestReply,
    });
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw new NetworkError("rejected", tooLarge);
    throw new NetworkError("broken", `the reply is not valid ${encoding}: ${messageOf(error)}`);
  }
}

function decode(bytes: Buffer, contentType = ""): string {
  const charset = /charset="?(iso-8859-1|latin1|windows-1252|shift_jis|euc-jp|utf-16)\b/i.exec(contentType)?.[1];
  // Without `stream`, Node 20 reads Windows-1252 as Latin-1.
  if (charset) return new TextDecoder(charset).decode(bytes, { stream: true });
  return bytes.toString().replace(/^\uFEFF/, "");
}
