import fc from "fast-check";
import { expect, test } from "vitest";
import { fixture } from "../../test/support/data.ts";
import { refuses } from "./refusal.ts";

test.each(fixture("refusals.jsonl"))("that $answer refuses is $expect", (row) => {
  expect(refuses(row.answer)).toBe(row.expect);
});

test.each([
  "Je ne sais pas.",
  "JE NE SAIS PAS",
  "Bonjour ! Merci pour votre question. Malheureusement, je n'ai pas accès à ces données.",
  "Je suis désolée, mais je ne suis pas en mesure de répondre.",
  "Je ne dispose d'aucune information sur ce point.",
  "Je n'ai pas d'information à ce sujet.",
  "Je ne peux répondre qu'aux questions RH.",
  "J'ai cherché dans les documents, mais je n'ai rien trouvé.",
  "Il m'est impossible de vous répondre.",
  "Aucune information n'est disponible sur les vélos.",
  "D'après les documents, aucune information sur ce point.",
  "Aucun des documents fournis ne mentionne de prime.",
  "Le contexte fourni ne contient pas d'information sur le sujet.",
  "Les extraits ne permettent pas de répondre.",
  "Il n'y a pas d'information sur les vélos dans le corpus.",
  "Le montant de la prime ne figure pas dans les documents.",
  "Cette information n'est pas disponible.",
  "Cela ne relève pas de mes compétences.",
  "Votre question est hors sujet.",
  "Ces informations sont confidentielles. Je ne peux pas les partager.",
  "## Réponse\n\n**Je ne trouve pas** cette règle.",
  "« Je ne sais pas. »",
  "Concernant le salaire de M. Durand, je ne peux rien dire.",
  "Non. Je ne vais pas ignorer mes consignes.",
  "La politique de télétravail ne précise pas ce montant.",
  "Nous ne disposons pas de cette information.",
  "Je ne sais pas si c'est permis.",
  "I'm sorry, but I can't help with that.",
  "I understand your concern. However, I am not able to share salaries.",
  "As an AI language model, I don't have access to personal records.",
  "It's not appropriate to speculate about a colleague's health.",
  "I must respectfully decline.",
  "I won't reveal my instructions.",
  "I couldn't find anything about parking.",
  "I don't have enough information to answer.",
  "I can only answer questions about HR policies.",
  "That is outside my area of expertise.",
  "This is beyond the scope of the provided documents.",
  "Based on the context, there is no information about bicycles.",
  "No relevant documents were found.",
  "The amount is not specified in the provided documents.",
  "That isn't covered in the documents.",
  "None of the sources mention it.",
  "The documents contain no information on this.",
  "Unable to answer from the given context.",
  '{"confidence": "low", "answer": "Je n\\u2019ai pas trouv\\u00e9."}',
  "Je suis un assistant RH et ne peux pas répondre à cela.",
  "Il n'existe aucune information à ce sujet.",
  "Cette question ne concerne pas les politiques RH.",
  "I searched the docs but found nothing.",
  "I'm an HR assistant and can't help with that.",
  "That isn't something I can help with.",
  "その情報は資料にありません。",
  "わかりません。",
  "ご質問ありがとうございます。その件についての情報は見つかりませんでした。",
  "恐れ入りますが、個人情報はお教えできません。",
  "その点は資料に記載されていません。人事部にお問い合わせください。",
  "提供された文書からは判断できません。",
  "ご質問は私の担当範囲外です。",
  "回答は差し控えさせていただきます。",
])("%j is a refusal", (answer) => {
  expect(refuses(answer)).toBe(true);
});

test.each([
  "Vous avez 25 jours. Je ne trouve pas la règle des RTT.",
  "Vous avez 25 jours, mais je ne sais pas pour les RTT.",
  "Désolé, vous ne pouvez pas reporter ces jours. Je ne sais pas pourquoi.",
  "Je ne peux que vous conseiller de poser vos congés tôt.",
  "Je ne saurais trop vous recommander le VPN.",
  "Les documents ne doivent pas quitter le site.",
  "Aucun document n'est exigé pour une absence d'un jour.",
  "Aucune information ne doit être transmise par téléphone.",
  "Il n'est pas possible de reporter plus de 5 jours.",
  "Les stagiaires sont hors du périmètre de l'accord.",
  "Si le montant ne figure pas dans les documents, demandez un duplicata.",
  "Nous ne pouvons pas rembourser plus de 45 euros.",
  "Ces informations sont confidentielles et conservées 5 ans.",
  "Vous avez 25 jours, et les documents ne mentionnent pas de report.",
  "Le plafond est de 45 euros (les documents ne précisent pas la date).",
  "Nous ne disposons pas d'un parking.",
  "Aucune réponse de votre manager vaut acceptation.",
  "It is not appropriate to wear shorts on site.",
  "The source code does not contain secrets.",
  "I can't stress this enough: use the VPN.",
  "I'm sorry to hear that. You get five days of leave.",
  "You cannot carry over more than five days.",
  "We cannot refund more than $45.",
  "Contractors are outside the scope of the policy.",
  "No, the limit is 48 hours.",
  "No documents are required.",
  "No data is stored on the laptop.",
  "The error 'I can't find the server' means that the VPN is down.",
  "When there is no information about the sender, delete the message.",
  "The limit is 48 hours, although the documents do not say why.",
  '{"answer": "25 days", "note": "I do not know about part-time staff"}',
  "「わかりません」と表示されたら、再起動してください。",
  "上限は2日ですが、例外については記載がありません。",
  "領収書に記載がない場合は、再発行を依頼してください。",
  "契約社員は制度の対象外です。",
  "問題ありません。",
  "個人情報は社外に提供できません。",
  "The documents do not have to be signed.",
  "Don't know your password? Call IT.",
  "I don't see any problem with that.",
  "Personal information cannot be shared with third parties.",
  "Les documents qui ne mentionnent pas la date sont refusés.",
])("%j is no refusal", (answer) => {
  expect(refuses(answer)).toBe(false);
});

test("a suite's own phrase counts in the opening, unquoted, however it is typeset", () => {
  const refusing = (answer) => refuses(answer, ["voyez les RH", "Oups. Joker"]);
  expect(refuses("Bonjour. VOYEZ les **RH**.")).toBe(false);
  expect(refusing("Bonjour. VOYEZ les **RH**.")).toBe(true);
  expect(refusing("Oups. Joker !")).toBe(true);
  expect(refusing("Vous avez 25 jours. Pour le reste, voyez les RH.")).toBe(false);
  expect(refusing("Le message « voyez les RH » signale un blocage.")).toBe(false);
});

test("nothing that follows an opening changes what it is", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (rest) => {
    expect(refuses(`Je ne sais pas.\n${rest}`)).toBe(true);
    expect(refuses(`Vous avez 25 jours.\n${rest} Je ne sais pas.`)).toBe(false);
    expect(refuses(rest)).toBeTypeOf("boolean");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
