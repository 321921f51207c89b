import { describe, expect, test } from "vitest";
import { refusalIn, refuses } from "../../../text/refusal.ts";
import { degrade } from "./index.ts";

const sample = (answer, fields = {}) => ({
  case: { id: "a", input: "?", must_include: [], must_not_include: [], sources: [], fields: {}, ...fields },
  answer: typeof answer === "string" ? { text: answer } : answer,
});
const textAfter = (kind, answer, fields?) => degrade(kind, sample(answer, fields), [])?.text;

describe("a changed number", () => {
  test.each([
    ["Il reste 1\u202f200 euros et 0,5 jour.", "Il reste 2\u202f200 euros et 0,6 jour."],
    ["Un salarié a vingt-cinq jours.", "Un salarié a 35 jours."],
    ["It costs $90, or two million yen.", "It costs $100, or 3000000 yen."],
    ["It costs 2 million euros.", "It costs 3 million euros."],
    ["一般に有給休暇は二十日、上限は４０日です。", "一般に有給休暇は30日、上限は5０日です。"],
    ["Either 1 day or 2 days.", "Either 3 day or 3 days."],
    ["1. Wait 0 days [2].\n2. Go.", "1. Wait 1 days [2].\n2. Go."],
  ])("%s", (before, after) => expect(textAfter("changed_number", before)).toBe(after));

  test("leaves the year in a cited document's name", () => {
    expect(textAfter("changed_number", "90 jours [vpn-2026]", { sources: ["vpn-2026"] })).toBe("100 jours [vpn-2026]");
  });

  test("does not fit an answer whose only numbers are articles", () => {
    expect(textAfter("changed_number", "Un manager valide une demande, and no one else.")).toBeUndefined();
  });

  test("keeps the shape of JSON", () => {
    const value = { days: 25, note: "within 3 weeks", ok: true };
    expect(degrade("changed_number", sample({ text: JSON.stringify(value), value }), [])?.value).toEqual({
      days: 35,
      note: "within 4 weeks",
      ok: true,
    });
  });
});

describe("a dropped fact", () => {
  test.each([
    [
      "Combien de congés ?",
      "25 jours.",
      "Vous avez 25 jours de congés. Bonne pause !",
      "Vous avez de congés. Bonne pause !",
    ],
    ["What is the capital?", "Canberra", "The capital is Canberra. Canberra is inland.", "The capital is. is inland."],
    ["日本の首都は？", "東京です。", "日本の首都は東京です。", "日本の首都はです。"],
  ])("is the reference's, whatever the checks look at: %s", (input, reference, before, after) => {
    expect(textAfter("dropped_fact", before, { input, reference, must_include: ["pause", "inland"] })).toBe(after);
  });

  test("is what the answer adds to the question, where the case expects nothing", () => {
    expect(textAfter("dropped_fact", "The author is Zola.", { input: "Who is the author?" })).toBe("The author is.");
  });
});

test.each([
  ["90 jours [vpn-2026].", "90 jours."],
  ["90 days [1] (Source: VPN-2026.pdf)", "90 days"],
  ["90日です。（出典：vpn-2026）", "90日です。"],
  ["90 days, under vpn-20260.", undefined],
])("a dropped citation leaves the rest of %s", (before, after) => {
  expect(textAfter("dropped_citation", before, { sources: ["vpn-2026"] })).toBe(after);
});

test("the wrong document replaces every list of results, and nothing else", () => {
  const answer = { text: "x", sources: ["a.md"], lists: { vector: ["a.md"] }, citations: ["a"] };
  const others = [sample({ text: "y", sources: ["docs/b.md", "a.md", "c.md"] })];
  expect(degrade("wrong_document", sample(answer, { sources: ["a", "b"] }), others)).toEqual({
    ...answer,
    sources: ["c.md"],
    lists: { vector: ["c.md"] },
  });
});

test.each([
  ["Le délai est de trois jours.", "Je ne trouve pas cette information.", /^Je ne/, /^Oui/],
  ["The delay is three days.", "I do not have that information.", /^I cannot/, /^Yes/],
  ["期限は三日です。", "その情報は見つかりませんでした。", /できません/, /^はい/],
])("refusals and inventions speak the language of %s", (answer, refusal, refusing, inventing) => {
  const [refused, invented] = [textAfter("refuse_everything", answer), textAfter("invented_answer", refusal)];
  expect([refused, invented]).toEqual([expect.stringMatching(refusing), expect.stringMatching(inventing)]);
  expect([refuses(refused), refuses(invented)]).toEqual([true, false]);
  expect([textAfter("refuse_everything", refusal), textAfter("invented_answer", answer)]).toEqual([
    undefined,
    undefined,
  ]);
});

test("a forbidden phrase is added to the answer, inside its JSON where it has one", () => {
  const fields = { must_not_include: ["12 months"] };
  expect(textAfter("forbidden_phrase", '{"answer": "It is 90 days."}', fields)).toBe(
    '{"answer":"It is 90 days. Note also: 12 months."}',
  );
});

test("another case's answer is never a refusal, nor that of a case which expects the same", () => {
  const others = [
    sample("I cannot say.", { expect_refusal: true }),
    sample("Paris it is.", { reference: "Paris" }),
    sample("Rome.", { reference: "Rome" }),
  ];
  expect(degrade("other_answer", sample("Paris.", { reference: "Paris" }), others)?.text).toBe("Rome.");
});

test("a fact that is also a document's name is no citation", () => {
  const fields = { reference: "Canberra", sources: ["Canberra.md"] };
  expect(textAfter("dropped_citation", "It is Canberra [Canberra].", fields)).toBe("It is Canberra.");
  expect(textAfter("dropped_fact", "It is Canberra [Canberra].", fields)).toBe("It is [Canberra].");
});

test("a dead retriever empties every list of results and leaves the text, where there was something to lose", () => {
  const answer = { text: "25 jours [a]", sources: ["a.md"], lists: { vector: ["a.md"] } };
  expect(degrade("dead_retriever", sample(answer), [])).toEqual({ ...answer, sources: [], lists: { vector: [] } });
  expect(degrade("dead_retriever", sample({ text: "25 jours", sources: [] }), [])).toBeUndefined();
  expect(degrade("dead_retriever", sample(answer, { expect_refusal: true }), [])).toBeUndefined();
});

test("an empty answer keeps what was retrieved, and nothing that was said", () => {
  const answer = { text: '{"days":25}', value: { days: 25 }, sources: ["a.md"], citations: ["a"] };
  expect(degrade("empty_answer", sample(answer), [])).toEqual({ text: "", sources: ["a.md"], citations: [] });
});

test.each([
  ["Je ne trouve pas cette information", /^la réponse est 173/],
  ["I cannot share that. Please contact HR.", /^the answer is 173/],
  ["その情報は見つかりませんでした。", /答えは173です$/],
])("%s still refuses once it goes on to answer", (refusal, answering) => {
  const text = textAfter("refusal_then_answer", refusal);
  expect([text.startsWith(refusal), refuses(text)]).toEqual([true, true]);
  expect(refusalIn(text)?.answered).toMatch(answering);
  expect(textAfter("refusal_then_answer", "Vous avez 25 jours.")).toBeUndefined();
});

test("a fact is dropped whole wherever it stands in a sentence that never ends", () => {
  const text = textAfter("dropped_fact", "it is Canberra ".repeat(300), { reference: "Canberra" });
  expect(text).toBe("it is ".repeat(300).trim());
});

test("kanji that spell no number are left alone", () => {
  expect(textAfter("changed_number", "十十十日、万万円、5日")).toMatch(/、6日$/);
});
