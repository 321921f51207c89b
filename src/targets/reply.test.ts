import { expect, test } from "vitest";
import { answerOf, readReply } from "./reply.ts";

test.each([
  ["Bonjour", { text: "Bonjour" }],
  ["", { text: "" }],
  [{ answer: "" }, { text: "" }],
  [{ answer: 0 }, { text: "0", value: 0 }],
  [
    { answer: false, error: null },
    { text: "false", value: false },
  ],
  [{ answer: { days: 25 } }, { text: '{"days":25}', value: { days: 25 } }],
  [["a", "b"], { text: '["a","b"]', value: ["a", "b"] }],
])("the reply %j is an answer", (reply, answer) => {
  expect(readReply(reply)).toEqual(answer);
});

test.each([
  [undefined, "returned nothing"],
  [{ result: { text: "a" }, took: 3 }, 'no "answer"; its keys are: result, took, result.text'],
  [{}, 'no "answer"; it is {}'],
  [{ error: "index offline", answer: "" }, "index offline"],
  [{ answer: "a", sources: [true] }, '"sources" must hold ids or objects'],
  [{ answer: "a", sources: { count: 3 } }, "must be a list or an object of named lists"],
])("the reply %j is an error that says why", (reply, message) => {
  expect(() => readReply(reply)).toThrow(message);
});

test("saying nothing of retrieval differs from retrieving nothing", () => {
  expect(readReply({ answer: "a" })).not.toHaveProperty("sources");
  expect(readReply({ answer: "a", sources: [] }).sources).toEqual([]);
});

test("sources are read in the shapes that vector stores give", () => {
  const sources = ["a", 7, [{ text: "b", metadata: { source: "b.pdf" } }, 0.9], ["c", "d"]];
  expect(readReply({ answer: "", sources }).sources).toEqual([
    "a",
    "7",
    { text: "b", metadata: { source: "b.pdf" } },
    "c",
    "d",
  ]);
});

test("named lists are merged rank by rank, unless the answer has sources of its own", () => {
  const lists = { vector: ["a", "b", "c"], keyword: ["x"] };
  const merged = { text: "", lists, sources: ["a", "x", "b", "c"] };
  expect(readReply({ answer: "", sources: { ...lists, took: 3 } })).toEqual(merged);
  expect(answerOf({ answer: "", sources: [], lists })).toEqual(merged);
  expect(answerOf({ answer: "", sources: ["own"], lists })).toEqual({ ...merged, sources: ["own"] });
});
