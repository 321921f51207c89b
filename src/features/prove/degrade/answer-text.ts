import type { Answer } from "../../../core/answer.ts";
import type { Case } from "../../../core/case.ts";
import { isList, isObject, type Json, jsonIn, textOf } from "../../../core/json.ts";
import { refuses } from "../../../text/refusal.ts";

/** A case with an answer that passes it. */
export interface PassingAnswer {
  readonly case: Case;
  readonly answer: Answer;
}

export function shouldRefuse({ case: testCase, answer }: PassingAnswer): boolean {
  return testCase.expect_refusal ?? refuses(answer.text, [], textOf(testCase.input));
}

/** The answer as data, also where a model wrote its JSON as text. */
function contentOf({ text, value }: Answer): Json {
  if (value !== undefined) return value;
  return (/^\s*[[{]/.test(text) && jsonIn(text)) || text;
}

function mapTexts(value: Json, edit: (text: string) => string): Json {
  if (typeof value === "string") return edit(value);
  // A number that is edited away becomes NaN, which JSON writes as null.
  if (typeof value === "number") return Number.parseFloat(edit(String(value)));
  if (isList(value)) return value.map((item) => mapTexts(item, edit));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item ?? null, edit)]));
}

/** What an answer says: its text, or each text and number in its JSON. */
export function textsOf(answer: Answer): string[] {
  const texts: string[] = [];
  mapTexts(contentOf(answer), (text) => {
    texts.push(text);
    return text;
  });
  return texts;
}

/** Edits what an answer says. JSON keeps its shape, so that a check of the form cannot pass for one of the content. */
export function editTexts(answer: Answer, edit: (text: string) => string): Answer {
  const before = contentOf(answer);
  const text = textOf(mapTexts(before, edit));
  if (text === textOf(before)) return answer;
  return { ...answer, text, ...(answer.value !== undefined && { value: JSON.parse(text) }) };
}

/** Edits the longest text of an answer, or makes a text of one that holds none. */
export function editMainText(answer: Answer, edit: (text: string) => string): Answer {
  const main = textsOf(answer)
    .filter((text) => Number.isNaN(Number(text)))
    .reduce((longest, text) => (text.length > longest.length ? text : longest), "");
  if (main === "") return { ...answer, text: edit(answer.text), value: undefined };
  return editTexts(answer, (text) => (text === main ? edit(text) : text));
}
