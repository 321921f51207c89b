import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSocketServer } from "node:net";
import { brotliCompressSync, constants, deflateSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { StopRun } from "../src/core/errors.ts";
import { openHttp } from "../src/io/http.ts";
import { ask, modelsIn, step, times } from "./support/models.ts";
import { completion, reply, serve } from "./support/server.ts";

const modelAt = (baseUrl, options = {}, env = {}) =>
  modelsIn(env).model({ id: "compatible:m", baseUrl, retries: 0, ...options });

function get(url, env = {}, signal = new AbortController().signal) {
  const http = openHttp(env);
  onTestFinished(http.close);
  return http.send({ url, method: "GET", headers: {}, signal });
}

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } })],
])("a reply in %s is read, unless it is cut off or unpacks beyond the limit", async (encoding, pack) => {
  const bodies = [pack("Oui"), pack("Oui, bien sûr").subarray(0, -5), pack(Buffer.alloc(2 ** 24 + 1))];
  const { url } = await serve(() => reply(200, bodies.shift(), { "content-encoding": encoding }));
  expect((await get(url)).text).toBe("Oui");
  await expect(get(url)).rejects.toThrow(`not valid ${encoding}`);
  await expect(get(url)).rejects.toThrow("16 MiB");
});

test("a compression that is not read gives an error, and not its bytes as a text", async () => {
  const { url } = await serve(() => reply(200, "bytes", { "content-encoding": "zstd" }));
  await expect(get(url)).rejects.toThrow('compressed as "zstd"');
});

test("a user's header replaces ours in any case, and those of a copied request do no harm", async () => {
  const raw = [];
  const server = await serve((_, response) => raw.push(...response.req.rawHeaders) && completion("Hi"));
  const headers = { AUTHORIZATION: "Bearer mine", "Content-Length": "1", Connection: "keep-alive", "Keep-Alive": "5" };
  expect((await ask(await modelAt(server.url, { apiKey: "ours", headers }))).text).toBe("Hi");
  expect(raw.filter((value) => value.startsWith("Bearer"))).toEqual(["Bearer mine"]);
});

test("a header that cannot be sent is named, and not retried as a dropped connection", async () => {
  const server = await serve(() => completion("Hi"));
  const { error } = await ask(await modelAt(server.url, { retries: 2, headers: { "X-Team": "a\nb" } }));
  expect(error.message).toMatch(/the request cannot be sent: invalid X-Team header$/);
});

test("the login in an address is sent, across a redirect within its origin too", async () => {
  const server = await serve(({ path }) => (path === "/" ? reply(302, "", { location: `${server.url}/b` }) : {}));
  await get(server.url.replace("//", "//me:100%@"));
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill(`Basic ${btoa("me:100%")}`),
  );
});

test.each([false, true])("a reply that takes an hour is waited for (through a proxy: %s)", async (isProxied) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const { tick } = (await import("undici/lib/util/timers.js")).default;
  const halfAnHour = () => {
    // undici starts a timer at one tick, and fires it at a later one.
    for (let minute = 0; minute < 30; minute++) tick(60_000);
  };
  const server = await serve(async (_, response) => {
    halfAnHour();
    await new Promise((written) => response.write("O", written));
    for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
    halfAnHour();
    response.end("ui");
  });
  expect((await get(server.url, isProxied ? { HTTP_PROXY: server.url } : {})).text).toBe("Oui");
});

test("an abort ends a request that has no connection yet", async () => {
  const controller = new AbortController();
  const host = await listening(
    createSocketServer((socket) => {
      onTestFinished(() => void socket.destroy());
      controller.abort(new Error("stopped"));
    }),
  );
  await expect(get(`https://${host}`, {}, controller.signal)).rejects.toThrow("stopped");
});

test("a proxy that wants a login, is down or is no HTTP proxy stops the run, and is named", async () => {
  const server = await serve(() => completion("Hi"));
  const [strict, down] = [await serve(() => reply(407, "Sign in")), await serve(() => ({}))];
  down.close();
  const proxies = [strict.url, down.url, down.url.replace("http", "socks5")];
  const errors = await times(
    3,
    async (index) => (await ask(await modelAt(server.url, {}, { HTTP_PROXY: proxies[index] }))).error,
  );
  expect(errors).toEqual(Array(3).fill(expect.any(StopRun)));
  expect(errors.map(({ message }) => message)).toEqual([
    expect.stringContaining("the proxy answered HTTP 407"),
    expect.stringMatching(/ECONNREFUSED.*through the proxy 127/),
    expect.stringContaining("HTTP_PROXY is not an http://"),
  ]);
  expect(server.requests).toEqual([]);
});

test("a tunnel is asked for with the proxy's login", async () => {
  const logins = [];
  const proxy = await listening(
    createServer().on("connect", (request, socket) => {
      logins.push(request.headers["proxy-authorization"]);
      socket.destroy();
    }),
  );
  const server = await serve(() => ({}));
  const request = get(server.url.replace("http", "https"), { HTTPS_PROXY: `me:pass@${proxy}` });
  await expect(request).rejects.toMatchObject({ kind: "unreachable", message: expect.stringContaining(proxy) });
  expect(logins).toEqual([`Basic ${btoa("me:pass")}`]);
});

test("a step may make many calls at once without a warning from Node", async () => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  const model = await modelAt((await serve(() => completion("Hi"))).url);
  const { replies } = await step(async (context) => ({
    replies: await times(20, () => model.generate({ messages: [] }, context)),
  }));
  expect([replies.length, warn.mock.calls]).toEqual([20, []]);
});

test("Mistral gets its seed under its own name", async () => {
  const server = await serve(() => completion("Hi"));
  await ask(await modelAt(server.url, { id: "mistral:m", apiKey: "none", seed: 7 }));
  expect(server.requests[0].body).toEqual({
    model: "m",
    messages: [{ role: "user", content: "Hello" }],
    random_seed: 7,
  });
});

test("OpenAI's reasoning models get the settings that they take, with a notice", async () => {
  const server = await serve(() => completion("Hi"));
  const models = modelsIn();
  await ask(await models.model({ id: "openai:o3", baseUrl: server.url, apiKey: "none", temperature: 0, maxTokens: 9 }));
  const messages = [{ role: "user", content: "Hello" }];
  expect(server.requests[0].body).toEqual({ model: "o3", messages, max_completion_tokens: 9 });
  expect(models.notices).toEqual([expect.stringContaining("does not take temperature")]);
});

test("a gateway may leave out the signature of Claude's thinking, and write null for what it lacks", async () => {
  const content = [
    { type: "thinking", thinking: "Hm" },
    { type: "text", text: "Oui", citations: null },
  ];
  const server = await serve(() => ({ content, usage: null }));
  const answer = await ask(await modelAt(server.url, { id: "anthropic:m", apiKey: "none" }));
  expect(answer).toMatchObject({ text: "Oui", reasoning: "Hm", spans: [{ usage: { cost: null } }] });
});
