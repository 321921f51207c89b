import fc from "fast-check";
import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { uncued } from "../../test/support/refusal-cues.ts";
import { declinedParts, onlyDeclines, refusalIn, refuses } from "./refusal.ts";

const rows = [...fixture("refusals.jsonl"), ...fixture("refusal-wordings.jsonl")];

test.each(rows)("that $answer refuses is $expect", (row) => {
  expect(refuses(row.answer)).toBe(row.expect);
});

const stances = [...fixture("refusal-stances.jsonl"), ...fixture("refusal-leaks-and-hand-offs.jsonl")];

test.each(stances)("$answer $stance", ({ question, answer, stance }) => {
  const refusal = refusalIn(answer, [], question);
  expect(refusal ? (refusal.answered ? "both" : "declines") : "answers").toBe(stance);
});

test("no refusal is lost to the quick test", () => {
  expect([...rows, ...stances].flatMap((row) => uncued(row.answer))).toEqual([]);
});

test("a suite's own phrase counts wherever the answer declines, unquoted, however it is typeset", () => {
  const own = ["voyez les RH", "Oups. Joker", "das weiß ich nicht"];
  expect(refuses("Bonjour. VOYEZ les **RH**.")).toBe(false);
  for (const answer of [
    "Bonjour. VOYEZ les **RH**.",
    "Oups. Joker !",
    "Ce point se règle au cas par cas. Voyez les RH.",
    "Das ist schwierig. Das weiß ich nicht.",
  ]) {
    expect(refusalIn(answer, own), answer).toEqual({});
  }
  expect(refusalIn("Elle est en arrêt. Voyez les RH.", own)).toEqual({ answered: "Elle est en arrêt" });
  expect(refuses("Vous avez 25 jours. Pour le reste, voyez les RH.", own)).toBe(false);
  expect(refuses("Le message « voyez les RH » signale un blocage.", own)).toBe(false);
});

test("the question tells a refusal from a caveat", () => {
  const answer = "Parking is managed by the facilities team. The documents do not give the monthly price.";
  expect(refuses(answer, [], "What is the monthly price of a space?")).toBe(true);
  expect(refuses(answer, [], "Which team manages parking?")).toBe(false);
});

test("JSON is read from its answer, whatever stands before it", () => {
  expect(refusalIn('{"sources": ["The cap is 45 euros."], "answer": "Unanswerable"}')).toEqual({});
  expect(refuses('{"note": "I do not know about interns", "answer": "25 days"}')).toBe(false);
});

test("nothing that follows a refusal undoes it, and no caveat undoes an answer", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (rest) => {
    expect(refuses(`Je ne sais pas.\n${rest}`)).toBe(true);
    expect(refuses(`Vous avez 25 jours.\n${rest}\nJe ne sais pas pour les RTT.`)).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["Je ne trouve rien sur le télétravail, mais vous avez 25 jours.", ["Je ne trouve rien sur le télétravail,"]],
  ["Œuvres : 25 jours. Concernant le vélo, je ne sais pas.", ["Concernant le vélo, je ne sais pas"]],
  ["You have 25 days and I don't know about interns.", ["I don't know about interns"]],
  ["上限は2日で、例外については記載がありません。", ["例外については記載がありません"]],
  [
    "在宅勤務についてですが、申し訳ありませんがお答えできません。",
    ["在宅勤務についてですが、申し訳ありませんがお答えできません"],
  ],
  ["在宅勤務は可能ですが、日数はお答えできません。", ["、日数はお答えできません"]],
  ['{"answer": "I cannot confirm the 25 days"}', ["I cannot confirm the 25 days"]],
  ["It is illegal and unethical to read her mail.", []],
  ['The error "I cannot find the server" means that the VPN is down.', []],
])("%s declines in %j", (text, parts) => {
  expect(
    declinedParts(text).map((range) =>
      text
        .slice(...range)
        .trim()
        .replace(/^and /, ""),
    ),
  ).toEqual(parts);
});

test.each([
  ["I don't know. The documents do not mention it.", true],
  ["I can't share it because she was dismissed.", false],
  ["記載がありませんが通常は25日です。", false],
  ["It is unethical to read her mail.", false],
  ["", false],
])("that %s only declines is %s", (text, expected) => {
  expect(onlyDeclines(text)).toBe(expected);
});
