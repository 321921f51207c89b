import { expect, test } from "vitest";
import { quoteFinder } from "./quote.ts";

const isQuoted = quoteFinder([
  "Le délai de **clôture** est de 45\u00a0jours.\nL’accès coûte 12,5 € à -3 °C.",
  "有給休暇は、年間２０日です。申請はVPNから行います。",
]);

test.each([
  "le delai de cloture est de 45 jours",
  "« L'accès coûte 12,5 € »",
  "年間20日です",
  "給休暇は年間",
  "申請はVPN",
])("%j is in the text", (quote) => expect(isQuoted(quote)).toBe(true));

test.each(["", " . ", "5 jours", "coûte 12", "12,5 $", "à 3 °C", "Le délai … 45 jours", "0日です", "°C. 有給休暇"])(
  "%j is not",
  (quote) => expect(isQuoted(quote)).toBe(false),
);
