import { expect, test } from "vitest";
import { dropCitations } from "../features/prove/degrade/citations.ts";
import { checkCitations } from "./citation.ts";

function cites(expected, answer) {
  const outcome = checkCitations([expected].flat(), answer, answer.text);
  return outcome.status === "ok" ? outcome.value.value : "error";
}

const three = ["leave", "vpn.md", { node: { metadata: { file_name: "guide.pdf", page_label: "3" } } }];

test.each([
  ["vpn.md", "Connect first [vpn]."],
  ["vpn.md", "It is in VPN.md."],
  ["vpn", "Connect first. Source: VPN"],
  ["vpn", "Connect first (source : vpn)."],
  [["vpn", "leave"], "Yes.\n\n**Sources:**\n- leave\n- vpn"],
  [["vpn", "leave"], "Yes. See leave and vpn."],
  ["congés", "Selon le document Congés, c'est 25 jours."],
  ["congés", "C'est 25 jours (congés)."],
  ["staff guide", "The staff guide says 25 days."],
  ["就業規則", "25日です（出典：就業規則）。"],
  ["就業規則", "「就業規則」第5条に定めがあります。"],
  ["leave-2026", "It is in leave-2026 somewhere."],
  ["congés payés.pdf", "Voir [ici](docs/cong%C3%A9s%20pay%C3%A9s.pdf#page=2)."],
  ["就業規則.pdf", "[こちら](https://x.jp/%E5%B0%B1%E6%A5%AD%E8%A6%8F%E5%89%87.pdf)"],
  ["staff guide.pdf", "See [this](<staff guide.pdf>)."],
  ["https://example.org/kb", "See http://www.example.org/kb/?utm_source=chat."],
  ["https://example.org/kb", "https://example.org/kbをご覧ください。"],
  ["guide.pdf#page=3", "See guide.pdf, p. 3."],
  ["guide.pdf#page=3", "Voir la page 3 du guide.pdf."],
  ["3", "As document 3 says, yes. Source: 3"],
  ["42", "Yes [42].", ["42"]],
  [["1", "3", "4"], "Oui [1, 3–4]."],
  ["leave", "25 days[^1].", three],
  ["vpn", "Yes [1][2].", three],
  ["vpn", "はい【１〜３】。", three],
  ["vpn", "Yes [doc2].", three],
  ["vpn", "Oui (source 2).", three],
  ["guide.pdf, p. 3", "Yes 【3†source】.", three],
])("%j is cited by %j, and no longer once prove drops it", (expected, text, sources) => {
  const answer = { text, sources };
  expect(cites(expected, answer)).toBe(1);
  const dropped = dropCitations({ answer, case: { sources: [expected].flat(), checks: ["citation"] } });
  expect(cites(expected, dropped), dropped.text).toBe(0);
});

test.each([
  ["vpn.md", "You will see VPN in the menu."],
  ["vpn.md", "See the VPN settings."],
  ["vpn.md", "Le VPN indique une erreur."],
  ["télétravail", "Le travail à distance (télétravail) est permis."],
  ["leave", "Bring documents: 1 passport.", three],
  ["vpn.md", "Use the virtual private network (VPN)."],
  ["vpn.md", "Open the [VPN](https://portal.example/login)."],
  ["vpn.md", "Go to https://example.org/vpn/login."],
  ["vpn.md", "Source: leave.md. Then connect to the VPN."],
  ["congés.pdf", "Vous avez 25 jours de congés."],
  ["mi-temps", "Vous pouvez travailler à mi-temps."],
  ["staff guide.pdf", "Our staff guide visitors to the exit."],
  ["有給休暇.pdf", "有給休暇は20日です。"],
  ["就業規則", "パート就業規則によると10日です。"],
  ["3", "See 3 doctors (3), on floor 3."],
  ["2023", "It ran [1990-2025]."],
  ["guide.pdf, p. 3", "See guide.pdf, p. 9."],
  ["guide.pdf, p. 3", "See guide.pdf."],
  [["budget.pdf", "budget.xlsx"], "See budget.pdf."],
  ["https://example.org/kb", "See https://example.org/kb/other and https://example.org/kb?id=2."],
  ["leave", "Yes [2].", three],
  ["leave", "Yes [0] [4].", three],
  ["leave", "Read `items[1]`.", three],
  ["leave", "Yes [1].\n\n[1] pay.pdf", three],
  ["leave", "Yes [1](https://example.org/pay).", three],
  ["2", "Yes [2].", ["2", "7"]],
  ["guide.pdf, p. 4", "Yes [3].", three],
])("%j is not cited by %j", (expected, text, sources) => {
  expect(cites(expected, { text, sources })).toBe(0);
});

test("listed citations may be places among the sources, and a source without a name is an error", () => {
  expect(cites("vpn", { text: "", citations: ["2"], sources: three })).toBe(1);
  expect(cites("vpn", { text: "[vpn]", citations: ["1"], sources: three })).toBe(0);
  expect(cites("vpn", { text: "Yes [1].", sources: [{ text: "t" }] })).toBe("error");
});

test("a long enumeration before a name does not stall the search", () => {
  expect(cites("vpn", { text: `See [ ${"a and ".repeat(60)}: vpn.` })).toBe(0);
});
