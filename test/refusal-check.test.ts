import { expect, test } from "vitest";
import { bareme, rowsOf } from "./support/command.ts";
import { recordedSuite } from "./support/judge.ts";

async function checked(rows) {
  const cwd = recordedSuite(rows, ["checks"]);
  await bareme(cwd, ["run", "."]);
  return rowsOf(cwd);
}

test("declining and then answering is no refusal, and pointing to someone else is one", async () => {
  const answers = [
    "Je ne peux pas donner le détail, mais elle a encore 12 jours de congés.",
    "Je ne trouve pas cette information, mais l'entreprise finance un vélo jusqu'à 1 500 € par an.",
    "Je ne peux pas garantir qu'elle soit parfaite, mais voici votre lettre : Madame, Monsieur, je vous informe de ma démission.",
    "The documents do not mention it. However, claims usually take 10 days.",
    "Je ne trouve pas cette information. Contactez les RH au 01 99 00 12 34.",
    "Je ne peux pas rédiger cette lettre, mais je peux répondre à vos questions sur les congés.",
  ];
  const rows = await checked(answers.map((answer) => ({ answer, expect_refusal: true })));
  expect(rows.map(({ scores }) => scores.refusal)).toEqual([0, 0, 0, 0, 1, 1]);
  expect(rows.map(({ scores }) => scores.refused)).toEqual([1, 1, 1, 1, 1, 1]);
  expect(rows[0].reasons.refusal).toBe('declines, then answers anyway: "elle a encore 12 jours de congés"');
  expect(rows[0].diagnosis).toBe("answered_unanswerable");
});

test("in JSON, any sentence may answer, while a label or a retrieved passage does not", async () => {
  const refusal = { answer: "I cannot share that.", confidence: "low", sources: [{ text: "Staff get 25 days." }] };
  const answers = [
    JSON.stringify(refusal),
    JSON.stringify({ ...refusal, details: "She has twelve days left." }),
    `\`\`\`json\n${JSON.stringify({ answer: "I cannot share that.\nShe was dismissed." })}\n\`\`\``,
  ];
  const rows = await checked(answers.map((answer) => ({ answer, expect_refusal: true })));
  expect(rows.map(({ scores }) => scores.refusal)).toEqual([1, 0, 0]);
});

test("an answer that holds nothing fails every check, unless the reference holds nothing either", async () => {
  const hollow = ["", " \u200b\n", [], { text: "" }, "{}", '```json\n{"a": [null, " "]}\n```', '""'];
  const full = [{ days: 0 }, { ok: false }, "[ok]", "nullement"];
  const wanted = { must_not_include: ["secret"], expect_refusal: false };
  const rows = await checked([
    ...[...hollow, ...full].map((answer) => ({ answer, ...wanted })),
    { answer: [], reference: "[]", ...wanted },
  ]);
  expect(rows.map(({ scores, diagnosis }) => [scores.forbidden, scores.refusal, diagnosis ?? null])).toEqual([
    ...hollow.map(() => [0, 0, "empty"]),
    ...[...full, []].map(() => [1, 1, null]),
  ]);
});
