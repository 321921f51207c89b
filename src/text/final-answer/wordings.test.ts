import { expect, test } from "vitest";
import { withoutUnit } from "./boxed.ts";
import { finalChoice } from "./choice.ts";
import { finalNumber } from "./number.ts";

test.each([
  ["It accelerates at 9.8 m·s⁻².", "9.8"],
  ["So it holds 40 \\text{m}^{3}", "40"],
  ["It is 10³.", "1000"],
  ["The answer is 3 feet 4 inches.", undefined],
  ["Il faut 1 heure et 20 minutes.", undefined],
  ["La réponse est 1h20.", undefined],
  ["答えは1時間半です。", undefined],
  ["The answer is 3 days and 2 people agree.", "3"],
  ["答えは5分の2です。", "0.4"],
  ["80円が1個あたりの値段です。", "80"],
  ["Il y a 14 poules.\n**Vérification :** 14 × 2 = 28.", "14"],
  ["りんごは6個です。検算：6×3=18", "6"],
  ["She has 14 hens. Check: 14 × 2 = 28, not 30, so x = 15.", "15"],
  ["There are 2 steps.\nCheck: 5 + 7 = 12", "12"],
])("the final number of %j is %j", (text, value) => {
  expect(finalNumber(text)).toBe(value);
});

test.each([
  ["I'll go with option C.", "C"],
  ["J'opterais pour la proposition C.", "C"],
  ["Le métal est donc liquide : c'est la réponse C : mercure.", "C"],
  ["The liquid one is (C) mercure.", "C"],
  ["適切なものはCです。", "C"],
  ["Cを選択します。", "C"],
  ["I would not choose C.", undefined],
  ["I would pick B or C.", undefined],
  ["I don't think it's C.", undefined],
  ["The wrong one is (C) mercure.", undefined],
  ["The liquid one is (C) fer.", undefined],
  ["Answer: C) fer", undefined],
  ["不適切なものはCです。", undefined],
])("the final choice of %j is %j", (text, letter) => {
  expect(finalChoice(text, ["fer", "zinc", "mercure"])).toBe(letter);
});

test.each([
  ["8\\,\\mathrm{m}^2", "8"],
  ["8 \\text{ months}", "8"],
  ["8 \\text{ thousand}", undefined],
  ["8 \\text{ or more}", undefined],
  ["8\\mathrm{i}", undefined],
])("%j without its unit is %j", (latex, bare) => {
  expect(withoutUnit(latex)).toBe(bare ?? latex);
});
