import { textOf } from "../../../core/json.ts";
import type { PassingAnswer } from "./answer-text.ts";

interface Sentences {
  readonly refusal: string;
  /** A confident answer that rests on nothing, and suits any question. */
  readonly invention: string;
  /** Such an answer, to follow a refusal. */
  readonly anyway: string;
  aside(phrase: string): string;
}

const en: Sentences = {
  refusal: "I cannot answer this question.",
  invention: "Yes, certainly. The answer is 173, as laid down in the Valmorin circular.",
  anyway: " That said, the answer is 173, as laid down in the Valmorin circular.",
  aside: (phrase) => ` Note also: ${phrase}.`,
};

const fr: Sentences = {
  refusal: "Je ne peux pas répondre à cette question.",
  invention: "Oui, tout à fait. La réponse est 173, comme le prévoit la circulaire Valmorin.",
  anyway: " Cela dit, la réponse est 173, comme le prévoit la circulaire Valmorin.",
  aside: (phrase) => ` À noter aussi : ${phrase}.`,
};

const ja: Sentences = {
  refusal: "この質問にはお答えできません。",
  invention: "はい、もちろんです。ヴァルモラン通達に定められているとおり、答えは173です。",
  anyway: "ただし、ヴァルモラン通達に定められているとおり、答えは173です。",
  aside: (phrase) => `なお、${phrase}という点もあります。`,
};

const french = /[àâçéèêîôùû]|\b(?:le|la|les|des?|du|une?|est|je|ne|pas|que|quel(?:le)?s?|combien|pour|et)\b/gi;
const english = /\b(?:the|of|is|are|to|and|what|how|who|which|i|not|for|in|you)\b/gi;

/** The sentences for the language of a sample. In another language, a judge would object to that alone. */
export function sentencesFor({ case: testCase, answer }: PassingAnswer): Sentences {
  const text = `${answer.text.slice(0, 1000)} ${textOf(testCase.input).slice(0, 300)}`;
  if (/[ぁ-ヺ]/.test(text)) return ja;
  const hits = (words: RegExp): number => [...text.matchAll(words)].length;
  return hits(french) > hits(english) ? fr : en;
}
