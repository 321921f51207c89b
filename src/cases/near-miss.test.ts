import { expect, test } from "vitest";
import { nearMiss } from "./near-miss.ts";

test.each([
  ["doit_contennir", "doit_contenir"],
  ["Doit contennir", "doit_contenir"],
  ["interdits", "interdit"],
  ["intredit", "interdit"],
  ["must_includes", "must_include"],
  ["mustNotInclude", "must_not_include"],
  ["must_exclude", "must_not_include"],
  ["ne doit pas contenir", "interdit"],
  ["expected_sources", "expect_sources"],
  ["expected_refusal", "expect_refusal"],
  ["Refus", "expect_refusal"],
  ["refusal", "expect_refusal"],
  ["Critères", "critere"],
  ["cheks", "checks"],
  ["questoin", "question"],
  ["catgory", "category"],
])("%s is a slip for %s", (column, name) => expect(nearMiss(column)).toBe(name));

test("the columns of common data sets are not slips", () => {
  const honest = `lang answer context contexts choices label scores chunks resources section inference difference rejected
    chosen checked uid idx qid question_id category_id reference_id input_type instruction messages tools tool_calls
    reviewed notes commentaire attente scenario_type action_requise delai_legal subject topic difficulty metadata refs 質問`;
  expect(honest.split(/\s+/).filter(nearMiss)).toEqual([]);
});
