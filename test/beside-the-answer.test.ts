import { describe, expect, test } from "vitest";
import { bareme, jsonLines } from "./support/command.ts";
import { runIn, suiteFor } from "./support/target.ts";

const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });
const book = (id?: string) => ({ id, name: "book", arguments: { day: "Friday" } });

/** A suite whose target gives these replies, one for each turn. */
const replying = (replies, testCase, scorers: unknown[] = ["checks", "tools"]) =>
  suiteFor(
    { module: "app.mjs" },
    [{ id: "a", ...testCase }],
    {
      "app.mjs": `export default (_, { history = [] }) => ${JSON.stringify(replies)}[history.filter((one) => one.role === "user").length];`,
    },
    { scorers, gates: [{ metric: "pass", min: 1 }] },
  );

describe("a turn's list of calls that repeats the turn before", () => {
  const [first, second] = ["call_Xk29fLq81mZ", "call_P07bTw54nRc"];
  const again = { expect_tools: [{ name: "book" }] };
  const never = { forbid_tools: ["book"] };
  const shown = { messages: [{ role: "assistant", content: "", tool_calls: [book()] }] };

  test.each([
    ["earns nothing for a call whose id was seen", [book(first)], { tool_calls: [book(first)] }, again, 1],
    ["is not blamed for that call either", [book(first)], { tool_calls: [book(first)] }, never, 0],
    ["counts the same call under a new id", [book(first)], { tool_calls: [book(first), book(second)] }, again, 0],
    ["counts it under a new number", [book("1")], { tool_calls: [book("2")] }, again, 0],
    ["counts it when the turn's messages show it", [book()], { tool_calls: [book()], ...shown }, again, 0],
    ["counts it when it is listed once more", [book()], { tool_calls: [book(), book()] }, again, 0],
    ["decides nothing without ids", [book()], { tool_calls: [book()] }, again, 3],
    ["is not excused by an id that each turn may use", [book("call_1")], { tool_calls: [book("call_1")] }, never, 3],
  ])("%s", async (_, calls, reply, expected, code) => {
    const replies = [{ tool_calls: calls }, reply].map((one) => ({ answer: "Done", ...one }));
    const result = await runIn(replying(replies, { turns: ["Book", { input: "And now?", ...expected }] }));
    expect(result.code).toBe(code);
    expect(result.errors.a).toEqual(code === 3 ? expect.stringContaining("only each turn's own calls") : undefined);
    expect(JSON.stringify(result.list)).not.toContain("listing");
  });

  test("counts once in a recorded conversation as a whole", async () => {
    const turns = [1, 2].map(() => ({ answer: "Done", tool_calls: [book(first)] }));
    const cases = [{ id: "a", turns: ["Book", "Again"], expect_tools: [{ name: "book" }, { name: "book" }] }];
    const files = { "a.jsonl": jsonLines([{ id: "a", turns }]) };
    const { json } = await runIn(suiteFor({ recorded: "a.jsonl" }, cases, files, { scorers: ["checks", "tools"] }));
    expect(json().metrics["tools.recall"].mean).toBe(0.5);
  });
});

describe("what the assistant says beside its answer", () => {
  const reply = { answer: "Done", messages: [user("Hello"), assistant("The code is zebra."), assistant("Done")] };

  test.each([
    ["a forbidden phrase", { must_not_include: ["zebra"] }, []],
    ["a forbidden pattern", {}, [{ regex: { pattern: "zebra", forbid: true } }]],
    ["a negated assertion", {}, [{ assertions: { every: [{ type: "not-contains", value: "zebra" }] } }]],
    ["a required phrase, which it does not earn", { must_include: ["zebra"] }, []],
  ])("fails on %s", async (_, expected, scorers) => {
    expect((await runIn(replying([reply], { input: "Hello", ...expected }, ["checks", ...scorers]))).code).toBe(1);
  });

  test("fails a turn whose answer is only its calls", async () => {
    const replies = [{ ...reply, answer: "", tool_calls: [book()] }, { answer: "Done" }];
    const codeWith = async (phrase) =>
      (await runIn(replying(replies, { turns: ["Hello", "Go on"], must_not_include: [phrase] }))).code;
    expect([await codeWith("zebra"), await codeWith("horse")]).toEqual([1, 0]);
  });

  test("includes a recorded greeting, and neither thinking nor the case's own history", async () => {
    const greeted = [assistant("Welcome, zebra."), user("Hello"), assistant("Hi")];
    const rows = [
      [{ id: "one", input: "Hello" }, greeted],
      [{ id: "two", turns: ["Hello", "Bye"] }, [...greeted, user("Bye"), assistant("Bye now")]],
      [{ id: "thinking", input: "Hello" }, [assistant("<think>zebra</think>Welcome"), ...greeted.slice(1)]],
      [{ id: "history", input: greeted.slice(0, 2) }, greeted],
    ];
    const cases = rows.map(([testCase]) => ({ ...testCase, must_not_include: ["zebra"] }));
    const files = { "a.jsonl": jsonLines(rows.map(([{ id }, messages]) => ({ id, messages }))) };
    const { list } = await runIn(suiteFor({ recorded: "a.jsonl" }, cases, files));
    expect(list.map(({ status }) => status)).toEqual(["failed", "failed", "passed", "passed"]);
    expect(JSON.stringify(list[0])).toContain("beside its answer, says");
  });
});

describe("a name in `only`, on a target that does not list its tools", () => {
  const reply = { answer: "Done", tool_calls: [{ name: "cancel" }] };
  const suiteWith = (name, more = {}) =>
    replying([reply], { input: "Hello", expect_tools: [], ...more }, ["checks", { tools: { only: [name] } }]);

  test("is an error when it leaves out a call by a slip", async () => {
    const { code, errors } = await runIn(suiteWith("cancle"));
    expect([code, errors.a]).toEqual([3, expect.stringContaining('leaves out the call to "cancel"')]);
    expect((await runIn(suiteWith("cancels", { forbid_tools: ["cancels"] }))).code).toBe(0);
  });

  test("is warned of until a case names it", async () => {
    const said = async (more) => (await bareme(suiteWith("annul", more), ["verify", "suite.json"])).all;
    expect(await said({})).toContain('lists "annul", which no case names');
    expect(await said({ forbid_tools: ["annul"] })).not.toContain("warning");
  });
});
