import type { JsonObject } from "../../core/json.ts";
import { nameKey } from "../../core/names.ts";
import { failed, type Outcome, ok } from "../../core/outcome.ts";
import type { Score } from "../../core/scorer.ts";
import { readNumber } from "./number.ts";

export type Scale = readonly [min: number, max: number];
export type Labels = Readonly<Record<string, number>>;

/** The verdicts that a judge may give: a number on a scale, a label, or pass and fail. */
export interface Grading {
  readonly kind: "scale" | "labels" | "pass";
  readonly scale: Scale;
  readonly labels?: Labels;
  /** The key that built-in prompts ask for, and the JSON Schema of its value. */
  readonly key: string;
  readonly schema: JsonObject;
  /** The names under which a reply states its verdict. The first group prevails over the second. */
  readonly keys: readonly [first: readonly string[], second: readonly string[]];
  /** Reads a text that should open with one verdict. Gives nothing when it does not, and an error off the scale. */
  read(text: string): Outcome<Score> | undefined;
}

const scoreKeys = ["score", "grade", "rating", "note", "点数", "得点", "評点", "スコア", "評価点"];
const verdictKeys = ["verdict", "label", "judgement", "judgment", "jugement", "decision", "判定"];
const resultKeys = ["result", "resultat", "evaluation", "評価", "採点", "結果"];

export const correctness: Labels = { correct: 1, partial: 0.5, incorrect: 0 };

const otherSpellings: Readonly<Record<string, readonly string[]>> = {
  correct: ["correcte", "正解", "正しい"],
  partial: [
    "partially correct",
    "partly correct",
    "partiel",
    "partielle",
    "partiellement correct",
    "partiellement correcte",
    "部分的",
    "部分正解",
  ],
  incorrect: ["incorrecte", "wrong", "不正解", "誤り"],
};
const passWords = ["pass", "passed", "passes", "true", "yes", "1", "vrai", "oui", "réussi", "conforme", "合格", "はい"];
const failWords = [
  "fail",
  "failed",
  "fails",
  "false",
  "no",
  "0",
  "faux",
  "non",
  "échec",
  "échoué",
  "non conforme",
  "不合格",
  "いいえ",
];

const hedged = /^[^,.、。]*[,、] ?(?:but|however|although|wait|or|mais|sauf|ou|ただし|しかし)(?![a-zé])/i;
/** "Correct: no" names a verdict only to deny it. */
const denied = /^[^:]*: ?(?:no|false|non|faux|いいえ)(?:$|[.,。、])/i;

export function scaleGrading(scale: Scale): Grading {
  const [minimum, maximum] = scale;
  const whole = scale.every(Number.isInteger) && maximum - minimum > 1;
  return {
    kind: "scale",
    scale,
    key: "score",
    schema: { type: whole ? "integer" : "number", minimum, maximum },
    keys: [scoreKeys, [...verdictKeys, ...resultKeys]],
    read(text) {
      const number = readNumber(text);
      if (!number) return undefined;
      const { value, outOf = maximum } = number;
      if (outOf !== maximum) return failed(`the score is out of ${outOf}, not ${maximum}`);
      if (value < minimum || value > maximum) return failed(`${value} is off the scale of ${minimum} to ${maximum}`);
      return ok({ value });
    },
  };
}

export function labelGrading(labels: Labels): Grading {
  const scores = Object.entries(labels).map(([label, value]) => ({ value, label }));
  const values = Object.values(labels);
  return {
    kind: "labels",
    scale: [Math.min(...values), Math.max(...values)],
    labels,
    key: "verdict",
    schema: { type: "string", enum: Object.keys(labels) },
    keys: [verdictKeys, [...scoreKeys, ...resultKeys]],
    read: wordReader([
      ...scores.map((score) => [spellingsOf(score.label), score] as const),
      ...scores.map((score) => [[score.label], score] as const),
    ]),
  };
}

export const passGrading: Grading = {
  kind: "pass",
  scale: [0, 1],
  key: "pass",
  schema: { type: "boolean" },
  keys: [
    ["pass", "passed", "合否", ...verdictKeys],
    [...resultKeys, ...scoreKeys],
  ],
  read: wordReader([
    [[...passWords, "correct", ...spellingsOf("correct")], { value: 1 }],
    [[...failWords, "incorrect", ...spellingsOf("incorrect")], { value: 0 }],
  ]),
};

function spellingsOf(label: string): readonly string[] {
  return (Object.hasOwn(otherSpellings, label) && otherSpellings[label]) || [];
}

/** Reads a verdict that is a whole phrase, so that "not correct" and "no errors" are none. Later entries win. */
export function wordReader(entries: readonly (readonly [words: readonly string[], Score])[]): Grading["read"] {
  const scores = new Map(entries.flatMap(([words, score]) => words.map((word) => [nameKey(word), score])));
  const find = (phrase: string): Score | undefined => scores.get(nameKey(phrase));
  return (text) => {
    const exact = scores.get(text) ?? find(text) ?? find(text.replace(/[.。!]$/, ""));
    if (exact) return ok(exact);
    if (hedged.test(text) || denied.test(text)) return undefined;
    const phrases = text.split(/[.,](?!\d)|[;:!。、()[\]"「」«»<}|–—]|\s-\s|です|\s(?:because|car|parce)\s/);
    const [first, second] = phrases.filter((phrase) => phrase.trim() !== "").map(find);
    return first && (second === undefined || second === first) ? ok(first) : undefined;
  };
}

/** Whether these are the labels correct, partial and incorrect, whatever their values. */
export function isCorrectness(labels: Labels): boolean {
  return Object.keys(labels).sort().join() === "correct,incorrect,partial";
}
