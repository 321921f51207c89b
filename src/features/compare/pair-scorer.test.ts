import { expect, test } from "vitest";
import { preferAnswer } from "./pair-scorer.ts";

const testCase = { id: "1", input: "Which is the capital of Japan?", reference: "Tokyo", fields: {} };

async function prefer(replyTo) {
  const prompts = [];
  const generate = async ({ messages: [{ content }] }) => ({ text: replyTo(content, prompts.push(content)) });
  const outcome = await preferAnswer({ generate }, testCase, { text: "It is Kyoto." }, { text: "It is Tokyo." }, {});
  return { ...outcome, prompts };
}

test("a judge that reads the answers prefers the same one in both orders", async () => {
  const { value } = await prefer((prompt) => {
    const winner = /<answer-A-\w+>\nIt is Tokyo/.test(prompt) ? "A" : "B";
    return JSON.stringify({ reason: `${winner} is right.`, winner });
  });
  expect(value).toEqual({ first: "b", second: "b", reasons: ["B is right.", "A is right."] });
});

test.each([
  ...[
    "A",
    "1",
    "Output (a)",
    "[[A]]",
    "Answer A is better.",
    "B is short.\nWinner: **A**",
    '{"winner": 1}',
    "回答A",
  ].map((reply) => [reply, "a", "b"]),
  ...["b", "Output (b)", "Réponse B", '{"better": "answer-B"}', "Response 2", "My verdict: [[B]]"].map((reply) => [
    reply,
    "b",
    "a",
  ]),
  ...["Tie", '{"verdict": "tie"}', "égalité"].map((reply) => [reply, "tie", "tie"]),
])("a judge that always says %j gives %s, then %s", async (reply, first, second) => {
  expect((await prefer(() => reply)).value).toMatchObject({ first, second });
});

test.each(["A or B", "A good answer names Tokyo.", "A\nB", "3", "Answer A: names Kyoto, wrongly."])(
  "%j is asked for again, and is then an error",
  async (reply) => {
    const { status, message, prompts } = await prefer(() => reply);
    expect([status, prompts.length]).toEqual(["error", 2]);
    expect(message).toContain(reply);
  },
);
