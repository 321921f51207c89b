/** What the assistants of test/fixtures/format-1-targets reply. The one about badges is wrong on purpose. */
const knowledge = [
  { topic: "congés", source: "conges.md", fact: "25 jours", answer: "Vous avez 25 jours." },
  { topic: "contrat", source: "contrats.md", fact: "48 heures", answer: "Le service juridique répond en 48 heures." },
  { topic: "badge", source: "badges.md", fact: "10 euros", answer: "Il coûte 99 euros." },
  { topic: "VPN", source: "vpn.md", fact: "90 jours", answer: "Il dure 90 jours." },
];

export const wrongAnswer = "Il coûte 99 euros.";

export const entryFor = (text) => knowledge.find(({ topic }) => text.includes(topic));

export function assistantReply(question, broken) {
  const { source, fact, answer } = entryFor(question);
  return { data: { text: broken ? wrongAnswer : answer, hits: [{ source, text: `La règle : ${fact}.` }] } };
}

/** The verdict of each judge, which is known by its model's name. */
export function verdict(model, prompt) {
  const right = !prompt.includes(wrongAnswer);
  const reason = right ? "It agrees." : "It differs.";
  const verdicts = {
    "pass-1": () => ({ reason, pass: right }),
    "scale-1": () => ({ reason, score: right ? 5 : 1 }),
    "labels-1": () => ({ reason, verdict: right ? "correct" : "incorrect" }),
    "claims-1": () => {
      const { fact } = entryFor(prompt);
      return { claims: [{ claim: right ? fact : "99 euros", quote: `La règle : ${fact}`, supported: right }] };
    },
  };
  return JSON.stringify(verdicts[model]());
}
