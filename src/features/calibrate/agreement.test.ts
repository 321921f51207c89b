import { expect, test } from "vitest";
import { seeded } from "../../../bench/gate-simulation.ts";
import { raterAgreement } from "./agreement.ts";

const random = seeded(3);
const anyGrade = () => 1 + Math.floor(random() * 5);

function rareFailures() {
  const people = Number(random() < 0.93);
  return [people, random() < 0.95 ? people : 1 - people];
}

function mostlyFives() {
  const [people, chance] = [random() < 0.6 ? 5 : anyGrade(), random()];
  const near = Math.max(1, Math.min(5, people + (random() < 0.5 ? 1 : -1)));
  return [people, chance < 0.6 ? people : chance < 0.9 ? near : 5];
}

test.each([
  ["kappa", rareFailures, [0, 1]],
  ["quadraticKappa", mostlyFives, [1, 2, 3, 4, 5]],
])("the interval of %s holds its true value on lopsided grades", (measure, draw, grades) => {
  const on = (size) =>
    raterAgreement(
      Array.from({ length: size }, () => [draw()]),
      grades,
    )[measure];
  const truth = on(50_000).value;
  const intervals = Array.from({ length: 500 }, () => on(50).interval).filter(Boolean);
  expect(intervals.filter(({ low, high }) => low <= truth && truth <= high).length / intervals.length).toBeGreaterThan(
    0.92,
  );
});
