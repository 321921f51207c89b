import { expect, test } from "vitest";
import { caseHash } from "./case.ts";
import { hashOfCode } from "./hash.ts";
import { portableHash } from "./portable.ts";

const lists = { must_include: [], must_not_include: [], sources: [], fields: {} };

test("a case's hash follows what it says, and not the order of its keys or its category's spelling", () => {
  const hash = caseHash({ id: "a", input: "Why?", category: "Piège", ...lists });
  expect(caseHash({ ...lists, category: "piege", input: "Why?", id: "a" })).toBe(hash);
  expect(caseHash({ id: "a", input: "Why?", category: "limite", ...lists })).not.toBe(hash);
  expect(caseHash({ id: "a", input: "Why?", category: "Piège", ...lists, expect_refusal: false })).not.toBe(hash);
});

test("a function's hash survives other line ends and indentation, but not an edit", () => {
  const hashOfBody = (body) => hashOfCode(new Function(body) as () => unknown);
  expect(hashOfBody("if (a)\r\n\treturn 1")).toBe(hashOfBody("if (a)\n  return 1"));
  expect(hashOfBody("if (a)\n  return 2")).not.toBe(hashOfBody("if (a)\n  return 1"));
});

test("a judge is the same at another address, but not once its criterion named address is edited", () => {
  const hashAt = (address, criterion) =>
    portableHash({ identity: { models: [{ id: "compatible:j", address }], criteria: { address: criterion } } });
  expect(hashAt("http://127.0.0.1:1/v1", "is complete")).toBe(hashAt("https://127.0.0.1:2", "is complete"));
  expect(hashAt("http://127.0.0.1:1/v1", "is complete")).not.toBe(hashAt("http://127.0.0.1:1/v1", "has a city"));
});
