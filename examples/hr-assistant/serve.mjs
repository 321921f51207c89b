// Serves the assistant over HTTP: node serve.mjs [FOLDER] [PORT]
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createAssistant } from "./rag/assistant.mjs";

const [folder = fileURLToPath(new URL("documents", import.meta.url)), port = "8000"] = process.argv.slice(2);
const assistant = createAssistant(folder);

/** @param {import("node:http").IncomingMessage} request @returns {Promise<[number, object]>} */
async function respond(request) {
  const { question, query } = JSON.parse((await text(request)) || "{}");
  if (request.url?.endsWith("/qa") && typeof question === "string") return [200, await assistant.answer(question)];
  if (request.url?.endsWith("/search") && typeof query === "string") {
    return [200, { passages: assistant.retrieve(query), headings: assistant.retrieveByHeading(query) }];
  }
  return [400, { error: "POST { question } to /qa, or { query } to /search" }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await respond(request).catch((error) => [
    error instanceof SyntaxError ? 400 : 500,
    { error: String(error) },
  ]);
  response.writeHead(Number(status), { "content-type": "application/json" }).end(JSON.stringify(body));
});

server.listen(Number(port), "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Listening on http://127.0.0.1:${address.port}`);
});
