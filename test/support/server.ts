import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * A server on loopback for the length of a test. `handle({ method, path, headers, text, body }, response)` returns
 * the JSON to send, a `reply(...)`, or nothing when it answers through `response` itself.
 */
export async function serve(handle) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const sent = await text(incoming).catch(() => undefined);
    if (sent === undefined) return;
    const body = incoming.headers["content-type"]?.includes("json") && sent ? JSON.parse(sent) : undefined;
    const request = { method: incoming.method, path: incoming.url, headers: incoming.headers, text: sent, body };
    requests.push(request);
    const result = await handle(request, response);
    if (result === undefined) return;
    const { status, content, headers } = result instanceof Reply ? result : reply(200, result);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

class Reply {}

export const reply = (status, content, headers = {}) => Object.assign(new Reply(), { status, content, headers });

/** A reply in the form of OpenAI's chat completions. */
export const completion = (content, finish = "stop") => ({
  id: "chatcmpl-1",
  object: "chat.completion",
  created: 1,
  model: "stand-in-2026-01-01",
  choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: finish }],
  usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
});

/** All that a chat request says, as one text. */
export const promptOf = (request) => request.body.messages.map((message) => message.content).join("\n");
