import { expect, it } from "vitest";
import type { Case } from "../core/case.ts";
import { needsSource } from "./rules.ts";

const inCategory = (category: string): Case => ({
  id: "a",
  input: "?",
  category,
  must_include: ["x"],
  must_not_include: [],
  sources: [],
  fields: {},
});

it.each([
  ["Sans réponse", false],
  ["hors_perimetre", false],
  ["Piège", false],
  ["limite", true],
  ["factual", true],
])("a case in the category %s needs a source: %s", (category, needed) => {
  expect(needsSource(inCategory(category))).toBe(needed);
});
