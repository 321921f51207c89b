import { expect, test } from "vitest";
import { messages, modelCall } from "./conventions.ts";

const parts = (content) => [{ type: "text", content }];
const call = (model, input) => ({ name: model, kind: "model", model, input, output: "Oui" });

test.each([
  [
    "anthropic",
    call("anthropic:m", {
      system: [{ type: "text", text: "Be brief." }],
      messages: [{ role: "user", content: [{ type: "text", text: "Why?" }] }],
      max_tokens: 9,
    }),
  ],
  [
    "gcp.gemini",
    call("google:m", {
      systemInstruction: { parts: [{ text: "Be brief." }] },
      contents: [{ role: "user", parts: [{ text: "Why?" }] }],
      generationConfig: { maxOutputTokens: 9 },
    }),
  ],
  ["azure.ai.openai", call("azure:m", { instructions: "Be brief.", input: "Why?", max_output_tokens: 9 })],
])("a request to %s takes the conventions' shape", (provider, span) => {
  expect(modelCall(span)).toMatchObject({ "gen_ai.provider.name": provider, "gen_ai.request.max_tokens": 9 });
  expect(Object.values(messages(span)).map((json) => JSON.parse(json))).toEqual([
    parts("Be brief."),
    [{ role: "user", parts: parts("Why?") }],
    [{ role: "assistant", parts: parts("Oui"), finish_reason: "stop" }],
  ]);
});
