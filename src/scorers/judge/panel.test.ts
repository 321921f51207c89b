import { expect, test } from "vitest";
import { combineVotes, spreadOf } from "./panel.ts";

const votes = (values) => values.map((value, index) => ({ value, member: `m${index}` }));

test.each([
  ["mean", [1, 4, 4], 3, 3],
  ["mean", [0.7, 0.7, 0.7], 3, 0.7],
  ["mean", [2, 5], 3, 3.5],
  ["mean", [4], 2, 4],
  ["mean", [4], 3, "error"],
  ["mean", [], 2, "error"],
  ["median", [5, 1, 2], 3, 2],
  ["median", [5, 1, 2, 4], 4, 3],
  ["majority", [5, 1, 5, 2, 3], 5, 5],
  ["majority", [5, 1, 3], 3, 3],
  ["majority", [1, 0], 2, 0],
  ["majority", [1, 1], 3, 1],
  ["majority", [1, 0], 3, "error"],
])("the %s of %j on a panel of %i is %s", (rule, values, seats, expected) => {
  const score = combineVotes(votes(values), seats, rule);
  expect(score.status === "ok" ? score.value.value : score.status).toBe(expected);
});

test("the spread is a share of the scale", () => {
  expect(spreadOf(votes([2, 3, 5]), [1, 5])).toBe(0.75);
  expect(spreadOf(votes([3, 3]), [1, 5])).toBe(0);
});
