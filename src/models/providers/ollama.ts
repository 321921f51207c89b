import { callsTools } from "../../core/failed-reply.ts";
import { valueAt } from "../../core/json.ts";
import { join, without } from "../address.ts";
import { bearer, type Provider } from "../provider.ts";
import { textAt, tokensAt, UnreadableReply } from "../reply.ts";

/** Ollama's own route, since its `/v1` ignores the context's size. */
export const ollama: Provider = {
  keyVariables: ["OLLAMA_API_KEY"],
  urlVariables: ["OLLAMA_HOST", "OLLAMA_BASE_URL"],
  address(given = "127.0.0.1") {
    // OLLAMA_HOST also tells the server where to listen, so it is often a bare host, or 0.0.0.0.
    const host = given.replace(/(?<=^|\/\/)0\.0\.0\.0/, "127.0.0.1");
    return host.includes("://") ? host : `http://${host}${/:\d+/.test(host) ? "" : ":11434"}`;
  },
  notFoundHint: '"ollama list" shows the models, and "ollama pull" fetches one.',
  open({ name, url, key, options }) {
    const { temperature, topP, maxTokens, seed, stop, contextSize } = options;
    const address = join(without(url, /\/(v1|api|api\/chat)$/), "/api/chat");
    const settings = { temperature, top_p: topP, num_predict: maxTokens, seed, stop, num_ctx: contextSize };
    return {
      identity: { contextSize },
      async complete(call) {
        const { messages } = call;
        // Unless told not to, Ollama silently cuts a prompt that is longer than its context.
        const body = { model: name, messages, stream: false, truncate: false, format: call.schema, options: settings };
        const reply = await call.post(address, body, bearer(key));
        const text = textAt(reply, "message.content");
        if (text === undefined) throw new UnreadableReply("message.content", reply);
        if (valueAt(reply, "done") === false) throw new UnreadableReply("end", reply);
        return {
          text,
          reasoning: textAt(reply, "message.thinking") || undefined,
          finish: textAt(reply, "done_reason") === "length" ? "length" : undefined,
          callsTools: callsTools(valueAt(reply, "message")),
          version: textAt(reply, "model"),
          tokens: tokensAt(reply, "prompt_eval_count", "eval_count"),
        };
      },
    };
  },
};
