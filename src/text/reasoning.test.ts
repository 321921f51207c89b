import { expect, test } from "vitest";
import { withReasoningApart } from "./reasoning.ts";

test.each([
  ["<think>2 or 4?</think>4", "4", "2 or 4?"],
  ["\n<think>\nhm\n</think>\n\nOui.", "Oui.", "hm"],
  ["<think>\n\n</think>\n\nOui.", "Oui.", undefined],
  ["<thinking>hm</thinking> Oui.", "Oui.", "hm"],
  ["<think>cut off at 3", "", "cut off at 3"],
  ["The template opened it.\n</think>\n\n4", "4", "The template opened it."],
  ["Lyon, or not.</think>Paris.", "Paris.", "Lyon, or not."],
  ["Lyon, or not.</think> Paris.", "Paris.", "Lyon, or not."],
  ['<think>hm</think>{"reason":"it ends in </think>","score":2}', '{"reason":"it ends in </think>","score":2}', "hm"],
  ['<think>It wrote "a </think> 5".</think>{"score":2}', '{"score":2}', 'It wrote "a </think> 5".'],
  ['<think>A 5" disk</think>The word is "floppy".', 'The word is "floppy".', 'A 5" disk'],
])("%j is split", (text, answer, reasoning) => {
  expect(withReasoningApart({ text })).toEqual({ text: answer, reasoning });
});

test.each([
  '{"reason": "the answer holds </think> 5", "score": 1}',
  '```json\n{"reason": "a line ends in </think>\n5", "score": 1}\n```',
  "最後に </think>を書きます。",
  "Close the block with </think> and go on.",
  "Write it so:\n<think>\n...\n</think>\nthen answer.",
])("%j stays whole", (text) => {
  expect(withReasoningApart({ text })).toEqual({ text });
});
