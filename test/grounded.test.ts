import { expect, test } from "vitest";
import { bareme, rowsOf } from "./support/command.ts";
import { fenced, recordedSuite, serveJudge } from "./support/judge.ts";

const french = [{ filename: "vpn.md", text: "L’accès d’un prestataire dure **90 jours**." }];
const japanese = [{ filename: "休暇.md", text: "有給休暇は年間２０日です。" }];
const claim = (text, quote, supported = true) => ({ claim: text, quote, supported });

test("groundedness is the share of claims whose quote is really in the retrieved text", async () => {
  const replies = {
    "90 jours, renouvelables, et gratuit.": {
      claims: [
        claim("L'accès dure 90 jours.", "L'accès d'un prestataire dure 90 jours"),
        claim("Il est renouvelable.", "", false),
        claim("Il est gratuit.", "L'accès est gratuit."),
      ],
    },
    "年20日です。": [claim("有給は年20日。", "年間20日")],
    "Bonjour !": { claims: [] },
    "Trois mois.": { claims: [claim("Trois mois.", "90 jours"), { claim: "No verdict." }] },
  };
  const judge = await serveJudge((prompt) => JSON.stringify(replies[fenced(prompt, "answer")]));
  const cwd = recordedSuite(
    [
      ...Object.keys(replies).map((answer, index) => ({ answer, retrieved: index === 1 ? japanese : french })),
      { answer: "Je ne trouve pas cette information dans les documents.", retrieved: french },
      { answer: "90 jours.", retrieved: ["vpn.md"] },
    ],
    [{ grounded: { model: judge.model(), passAt: 1, language: "fr" } }],
  );
  const { metrics } = (await bareme(cwd, ["run", "suite.json", "--json"])).json();
  expect(metrics.grounded).toMatchObject({ scored: 2, errors: 2, skipped: 2, missing: 2 });
  expect(judge.requests).toHaveLength(5);

  const [partly, wholly, , , refusal, textless] = await rowsOf(cwd);
  expect(partly.scores).toMatchObject({ grounded: expect.closeTo(1 / 3), pass: 0 });
  expect(partly.reasons.grounded).toMatch(/Il est renouvelable.*Il est gratuit.*not in the retrieved text/);
  expect(partly.diagnosis).toMatch(/support/);
  expect(wholly.scores).toMatchObject({ grounded: 1, pass: 1 });
  expect(JSON.stringify(refusal)).toContain("the answer is a refusal");
  expect(textless.errors.grounded).toContain('it is only the name "vpn.md"');
});

test("the suite's own phrases of refusal are refusals here too", async () => {
  const judge = await serveJudge(() => "{}");
  const scorers = [{ grounded: { model: judge.model() } }, { checks: { refusals: ["Voyez le guichet"] } }];
  const cwd = recordedSuite([{ answer: "Voyez le guichet 4.", retrieved: french }], scorers);
  expect((await bareme(cwd, ["run", "suite.json", "--json"])).json().metrics.grounded.skipped).toBe(1);
  expect(judge.requests).toHaveLength(0);
});
