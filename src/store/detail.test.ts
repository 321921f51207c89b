import { expect, test } from "vitest";
import { packed, unpacked } from "./detail.ts";

const span = (output) => ({ name: "model", kind: "model", start: 1, seconds: 2, output });
const detail = { answer: { text: "Six mois." }, spans: [span("Un an. Un an."), span("Six mois.")] };

// This is format 1, which every later version must read.
const stored =
  '{"answer":{"text":"Six mois."},"spans":[{"name":"model","kind":"model","start":1,"seconds":2,"output":"Un an. Un an."},{"name":"model","kind":"model","start":1,"seconds":2}],"echo":1}';

test("a reply that is the answer is stored once, and read back in both places", () => {
  expect(JSON.stringify(packed(detail))).toBe(stored);
  expect(unpacked(JSON.parse(stored))).toEqual(detail);
});

test.each([
  { answer: { text: "" }, spans: [span(undefined), span("")] },
  { answer: { text: "Six mois." }, spans: [span("**Six mois.**")] },
  { spans: [span(undefined)] },
])("nothing is lost of %j", (other) => {
  expect(unpacked(JSON.parse(JSON.stringify(packed(other))))).toEqual(other);
});
