import { expect, test } from "vitest";
import { Statements } from "../statements.ts";

test.each([
  [
    "signed",
    ["It has been signed", "If it has not been signed, wait", "It is not only signed"],
    [
      "It hasn't yet been signed",
      "It can no longer be signed",
      "It is still not **signed**",
      "It has yet to be signed",
      "It will not be formally signed",
    ],
  ],
  ["leave", ["It is not family leave", "Leave cannot be sold"], []],
  ["25 days", ["You cannot take more than 25 days", "25 days cannot be carried over"], []],
  [
    "payé",
    ["Il n'est pas seulement payé", "Il n'a été payé qu'hier", "S'il n'a pas été payé, appelez"],
    [
      "Il ne peut donc pas être payé",
      "Il n'a toujours pas été payé",
      "Vous n'êtes hélas plus payé",
      "Il n'est en aucun cas payé",
    ],
  ],
  ["télétravail", ["Le télétravail n'est pas autorisé", "Le télétravail ne peut pas être refusé"], []],
  [
    "支給",
    ["支給されます", "支給しなければなりません", "支給しないと違法です", "支給されない場合は連絡", "支給はありません"],
    ["支給されません", "支給しておりません", "支給できない。", "支給されず、自己負担です", "支給いたしかねます"],
  ],
  ["必要", ["必要です", "必要ないでしょうか"], ["必要はありません", "必要ないです", "必要ございません"]],
  ["範囲", ["範囲内です"], ["範囲外となります", "範囲にはなりません"]],
  ["東京", ["東京外国語大学"], []],
  ["8 °C", ["au moins 8 °C", "plus ou moins 8 °C", "moins de 8 °C"], ["On attend moins 8 °C", "It hit minus 8 °C"]],
  ["7", ["7, the root of it", "7 pies"], ["√7", "\\sqrt[3]{7}", "the square root of 7", "7\\sqrt{2}", "7π"]],
  ["60 days", ["sixty (60) days", "60 (sixty) days"], ["sixty (90) days", "not sixty (60) days", "(60) days"]],
  ["2か所", ["2ヶ所", "二箇所", "２カ所"], ["12ヶ所", "2ヶ月"]],
  ["14h15", ["14:15", "2:15 p.m.", "午後2時15分", "14 heures 15"], ["2:15", "14:50", "2:15 am", "10:14:15"]],
  ["at 6 pm sharp", ["at 6:00 P.M. sharp", "at 18:00 sharp", "at 6pm sharp"], ["at 6 a.m. sharp", "at 6:30 pm sharp"]],
  ["5 pm", ["17h"], ["4:05 pm", "5:00"]],
  ["8:30", ["8時半", "8h30", "8:30 pm"], ["18:30", "8時間半"]],
  ["3,05 €", ["3€05"], ["3€50", "13€05"]],
  ["3 €", ["3€ 50 fois"], ["3€50"]],
  ["2/3", ["3分の2以上", "三分の二"], ["2分の3"]],
  ["30分", ["30分の休憩", "30分の1回"], []],
])("%j is said only where it is stated", (phrase, right, wrong) => {
  expect([...right, ...wrong].filter((text) => new Statements(text).says(phrase))).toEqual(right);
});

test.each([
  ["signed", "It has not been signed"],
  ["7", "√7"],
  ["3", "3€50"],
  ["3 €", "3€50"],
  ["14h15", "2:15 pm"],
])("forbidden %j is caught in %j", (phrase, text) => {
  expect(new Statements(text).mentions(phrase)).toBe(true);
});
