import { describe, expect, test } from "vitest";
import { readReply } from "./reply.ts";
import { mergeCalls } from "./tool-calls.ts";

const args = { flight: "AF1" };
const book = { name: "book", arguments: args };
const booked = { ...book, result: { seat: "3A" } };
const asText = JSON.stringify(args);
const seat = '{"seat":"3A"}';
const callsOf = (...tool_calls) => readReply({ answer: "a", tool_calls }).tool_calls;

describe("a reply's tool_calls", () => {
  test.each([
    book,
    { id: "1", type: "function", function: { name: "book", arguments: asText } },
    { name: "book", args, id: "1", type: "tool_call" },
    { type: "tool_use", id: "1", name: "book", input: args },
    { type: "tool-call", toolName: "book", input: args },
    { ...book, error: null, result: null },
  ])("are read from %j", (entry) => expect(callsOf(entry)).toEqual([book]));

  test("say nothing when absent, and none when empty", () => {
    expect(readReply({ answer: "a", tool_calls: null })).toStrictEqual({ text: "a" });
    expect(readReply({ answer: "a", messages: ["cache is warm"] })).toStrictEqual({ text: "a" });
    expect(readReply({ answer: { type: "ai", content: "a", tool_calls: [] } })).not.toHaveProperty("tool_calls");
    expect(callsOf()).toEqual([]);
  });

  test.each([["book"], [null], [{ arguments: args }], [{ name: "" }], [[book]]])("refuse the entry %j", (entry) => {
    expect(() => callsOf(book, entry)).toThrow("a tool call must be");
  });

  test.each(['{"flight": ', "[1]"])("keep the arguments %s as text", (text) => {
    expect(callsOf({ name: "book", arguments: text })).toEqual([
      { name: "book", arguments: text, invalid: true, error: "the arguments are not a JSON object" },
    ]);
  });

  test.each([
    [{ error: "full" }, true],
    [{ error: true }, true],
    [{ status: "error", result: "full" }, true],
    [{ result: { error: "full" } }, true],
    [{ result: '{"success": false}' }, true],
    [{ result: { status: 409, message: "full" } }, true],
    [{ result: "Error: no seat" }, true],
    [{ output: { type: "error-text", value: "full" } }, true],
    [{ result: { status: "cancelled", message: "Your booking is cancelled" } }, false],
    [{ result: { payment: 7, status: "failed" } }, false],
    [{ result: { seat: "3A", error: null } }, false],
    [{ result: "Errors are rare" }, false],
  ])("with %j have failed: %s", (ending, failed) => {
    expect(callsOf({ ...book, ...ending })[0].error !== undefined).toBe(failed);
  });

  test("alone make an empty answer, unless the answer was misnamed", () => {
    expect(readReply({ tool_calls: [book] })).toEqual({ text: "", tool_calls: [book] });
    expect(readReply({ answer: null, tool_calls: [book] })).toEqual({ text: "", tool_calls: [book] });
    expect(readReply({ role: "assistant", content: "Done", tool_calls: [book] })).toMatchObject({
      text: "Done",
      tool_calls: [book],
    });
    expect(() => readReply({ text: "Done", tool_calls: [book] })).toThrow('no "answer"');
    expect(() => readReply({ tool_calls: [] })).toThrow('no "answer"');
  });
});

describe("a reply's messages", () => {
  const call = { id: "c", type: "function", function: { name: "book", arguments: asText } };
  const openAi = [
    { role: "assistant", content: "One moment.", tool_calls: [call] },
    { role: "tool", tool_call_id: "c", name: "book", content: seat },
    { role: "assistant", content: "Done." },
  ];
  const user = (content) => ({ role: "user", content });
  const text = (value) => ({ type: "text", text: value });
  const use = { type: "tool_use", id: "c", name: "book", input: args };
  const langChain = [
    { type: "ai", content: [text("One moment."), use], tool_calls: [{ name: "book", args, id: "c" }] },
    { type: "tool", id: "m2", content: seat, tool_call_id: "c", status: "success" },
    { type: "ai", content: "Done.", tool_calls: [], invalid_tool_calls: [] },
  ];
  const classes = { ai: "AIMessage", tool: "ToolMessage" };

  test.each(
    Object.entries({
      openAi,
      langChain,
      langChainDicts: langChain.map((data) => ({ type: data.type, data })),
      langChainJs: langChain.map(({ type, ...kwargs }) => ({ type: "constructor", id: ["x", classes[type]], kwargs })),
      anthropic: [
        { role: "assistant", content: [{ type: "thinking", thinking: "Hm" }, text("One moment."), use] },
        user([{ type: "tool_result", tool_use_id: "c", content: [text(seat)] }]),
        { role: "assistant", content: [text("Done.")] },
      ],
      aiSdk: [
        {
          role: "assistant",
          content: [text("One moment."), { type: "tool-call", toolCallId: "c", toolName: "book", input: args }],
        },
        {
          role: "tool",
          content: [{ type: "tool-result", toolCallId: "c", output: { type: "json", value: { seat: "3A" } } }],
        },
        { role: "assistant", content: "Done." },
      ],
      gemini: [
        { role: "model", parts: [{ text: "One moment." }, { functionCall: { id: "c", name: "book", args } }] },
        { role: "user", parts: [{ functionResponse: { name: "book", response: { seat: "3A" } } }] },
        { role: "model", parts: [{ text: "Done." }] },
      ],
    }),
  )("are read in the form %s, without earlier turns", (_, turn) => {
    const expected = { text: "One moment.\n\nDone.", tool_calls: [booked], messages: openAi };
    expect(readReply({ messages: turn })).toEqual(expected);
    expect(readReply({ messages: [user("Book"), ...turn, user("Again"), ...turn] })).toEqual(expected);
  });

  test("are read as the items of the Responses API", () => {
    const messages = [
      { type: "reasoning", summary: [] },
      { type: "function_call", id: "fc", call_id: "c", name: "book", arguments: asText },
      { type: "function_call_output", call_id: "c", output: seat },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] },
    ];
    expect(readReply({ messages })).toMatchObject({ text: "Done.", tool_calls: [booked] });
  });

  test("give each result to its call, in any order", () => {
    const messages = [
      { role: "assistant", content: null, tool_calls: [call, { ...call, id: "d" }] },
      { role: "tool", tool_call_id: "d", content: "full", status: "error" },
      { role: "tool", tool_call_id: "c", content: seat },
    ];
    expect(readReply({ messages }).tool_calls).toEqual([booked, { ...book, result: "full", error: "full" }]);
  });

  test("keep the calls made before the agent wrote to itself as a user", () => {
    const messages = [user("Book AF1"), ...openAi, user("Check your work."), { role: "assistant", content: "Sure." }];
    expect(readReply({ messages }, { input: "Book AF1" })).toMatchObject({ text: "Sure.", tool_calls: [booked] });
  });

  test("do not pass off the turn before as this one", () => {
    const question = { input: "Thanks", history: [user("Book"), ...openAi] };
    expect(() => readReply({ messages: question.history }, question)).toThrow("no message of the assistant's");
    const messages = [...question.history, { role: "assistant", content: "Bye." }];
    expect(readReply({ messages }, question)).toMatchObject({ text: "Bye.", tool_calls: [] });
  });

  test("do not count again what tool_calls lists, and end with the answer", () => {
    expect(readReply({ answer: "Done.", messages: openAi.slice(0, 2), tool_calls: [book] })).toEqual({
      text: "Done.",
      alsoSaid: "One moment.",
      tool_calls: [booked],
      messages: openAi,
    });
  });

  test.each([
    [[user("Book"), ...openAi, user("Again")], "no message of the assistant's"],
    [[...openAi, { role: "narrator", content: "…" }], "must hold { role, content }"],
    [openAi.slice(1), "not the call that it answers"],
    [[{ role: "assistant", content: "", tool_calls: ["book"] }], "must be a list of"],
  ])("that are %j are an error", (messages, why) => expect(() => readReply({ messages })).toThrow(why));
});

test("two accounts of a turn give each call once, in order, as it really ran", () => {
  const [search, pay] = [
    { name: "search", arguments: {} },
    { name: "pay", arguments: { sum: 5 } },
  ];
  const ran = { name: "book", arguments: { ...args, meal: false }, error: "full" };
  const overpaid = { name: "pay", arguments: { sum: 500 } };
  expect(mergeCalls([book, pay], [search, ran, { ...search }, overpaid])).toEqual([
    search,
    { ...book, error: "full" },
    search,
    overpaid,
  ]);
  expect(mergeCalls([book], [{ ...book }, { ...book }])).toEqual([book, book]);
});
