/** How a clause declines in French, by the same rules as in English. */
import { anyOf, matcherOf, upTo, whole, words } from "./patterns.ts";

/** Anything is a document once it is said to be supplied. */
export const documents =
  words(`documents?, documentation, contexte, sources?, extraits?, passages?, corpus, (?:ma|la) recherche(?! d),
  base (?:de connaissances?|documentaire), textes?, (?:informations|elements|donnees) disponibles,
  (?:les?|la|ces?|des|du) (?:\\w+ )?\\w+ (?:fournie?s?|partagee?s?(?= ne )|transmise?s?|communiquee?s?|jointe?s?|consultee?s?)(?! par| aux?\\b), \\w+ (?:dont je dispose|a ma disposition|en ma possession|que vous (?:m')?avez \\w+)`);
/** What is written. Its silence declines, but what a policy does not cover or provide is an answer. */
export const writings =
  words(`politiques?, procedures?, reglement, guide, manuel, charte, rapports?, articles?, fiches?, notices?, livret,
  brochures?, tableaux?, pages?, fichiers?, pieces, notes?, faq, bilan, compte.rendu`);
const information = words(`informations?, infos?, elements?, donnees?, mention, reponse, precisions?, indications?,
  renseignements?, details?, trace, resultats?, contexte`);
const said = `${words("precise, mentionn, indiqu, abord, evoqu, specifi, parl, decri, documente, dit, disent")}\\w*`;
const stated = `(?:${said}|${words(`conten, contien, trait, couv, fourni, donn, detaill, repond, figur, apparai,
  disponible, present, document, renseign, trouv, inclu, expliqu, prevu`)}\\w*)`;
const tell = words(`repondre, aider, fournir, communiquer, divulguer, partager, donner, dire, trouver, renseigner,
  determiner, confirmer, savoir, conclure, calculer, nommer, identifier, indiquer, acceder`);
const know = words(
  "repondre, determiner, savoir, dire, conclure, calculer, deduire, etablir, evaluer, identifier, affirmer, connaitre",
);
const pronouns = "(?:(?:vous|te|me|se|le|la|les|en|y) |[lm]')*";
const ne = `(?:ne |n')${pronouns}`;
const adverb = `(?:${words("\\w+ment, donc, helas, cependant, toutefois")} )?`;
const pas = `${adverb}(?:pas|(?:d'|a |en )?aucune?|rien|jamais|nulle part)`;
const fault = words("erreurs?, fautes?, bugs?, bogues?, anomalies?, problemes?, defauts?");
const noRefusal =
  words(`pense, crois, doute, apprends, recommande\\w*, conseille\\w*, cache\\w*, veux, voudrais, vois, ai,
  suis pas (?:une?|d'accord|avocate?|juriste|medecin), (?!sais)\\w+ (?:pas )?(?:vous )?(?:trop|m'empecher|mentir|cacher),
  (?:trouve|releve|detecte|constate) (?:rien d'anormal|(?:aucune? |pas d'|pas de )${fault})`);

const declining = [
  // "Je ne peux que vous conseiller" gives advice, and "je ne peux répondre qu'aux questions RH" declines.
  `je ${ne}(?!${noRefusal}\\b)(?:\\w+ ${pas}|(?:peux|puis|saurais) ${pronouns}(?!qu[e'])\\w+|(?:reponds|traite) que?)`,
  `(?:je n'(?:ai|en ai|y ai)|nous n'avons|^je ${upTo(8)}et n'ai)(?! ${upTo(3)}(?:d')?${fault}) (?:${pas} ${upTo(3)}(?:[dl]')?${anyOf(
    information,
    words(
      "(?:re)?trouve, identifie, pu, ete, acces, idee, droit, autorisation, connaissance, possibilite, capacite, competences?, moyens, reussi, moyen, vocation, documents?, regles?",
    ),
  )}|rien|${adverb}\\w+ (?:aucune?|rien)(?! doute| probleme| obstacle| restriction| interdiction))`,
  `je ne vois ${adverb}(?:rien|(?:pas|aucune?) ${upTo(1)}(?:d')?${information})`,
  `je (?:(?:peux|sais|trouve) pas|(?:dois|prefere) ${adverb}(?:decliner|refuser|ne pas)|refuse|m'abstien\\w+|l'ignore|
    (?:peux|reponds|suis) (?:uniquement|seulement)|suis ${adverb}(?:incapable|dans l'impossibilite|dans l'incapacite))|j'ignore|^aucune idee`,
  `(?:nous ne pouvons pas|(?:et |^)ne peux(?: pas)?|^impossible de|(?:^|regrette )de ne (?:pas )?pouvoir|
    il (?:ne )?m'est ${upTo(2)}(?:impossible|possible|permis|interdit) de) ${upTo(2)}(?:l'|d'y )?${tell}|je crains de ne|m'est inconnue?|ne m'appartient pas|pas quelque chose que je`,
  // A negation about the question itself, and not about what it asks.
  `(?:pas|aucune?|rien|sans rapport|sans lien) ${upTo(6)}(?:a|sur|avec|concernant) (?:(?:votre|cette|la) question|ce (?:sujet|theme))(?<!(?:souci|probleme|doute|restriction|inquieter|inquietude)s? a ce sujet)`,
  `(?:votre|cette|la) question ne peut|difficile de ${pronouns}${know} ${upTo(10)}sans|(?:contraires? a|l'encontre de) mes`,
  `(?:le|ce|l') ?${words("rapport, article, tableau, bilan, compte.rendu")} ${upTo(2)}${ne}${stated} pas`,
  // That the thing cannot be known.
  `(?:(?:pas possible|impossible|ne permet\\w* ${adverb}pas) d(?:e |')|(?:on ne peut|nous ne pouvons) ${adverb}(?:pas )?)${pronouns}
    (?:${know}|\\w+ ${upTo(10)}(?:a partir d\\w+|d'apres|sur la base d\\w+|avec) ${upTo(2)}(?:${documents}|informations|elements))`,
  `ne peu\\w+ ${adverb}(?:pas )?etre (?:determine|deduit|(?:calcule|etabli|identifie)(?=e?s?(?:$| a partir| sans| faute| avec l)))e?s?`,
  `(?:il (?:me |nous )?faudrait|j'(?:aurais|ai) besoin de) (?:plus|davantage) (?:d'|de )${information}`,
  // Whatever its subject, with a verb of saying or with information as its object.
  `(?<!qui |vous )${ne}(?:(?:mentionn|abord|evoqu|parl)ent|mentionne|aborde|evoque|parle|dit|disent|f\\w+(?= \\w+ mention)) ${pas}`,
  `(?<!qui |vous )${ne}(?:precis|indiqu|specifi|expliqu)e(?:nt)? ${pas}(?:$| ${words("si, s'il, quel\\w*, quand, comment, combien, qui, ou, pourquoi, les?, la, l'\\w+, ce\\w*")})`,
  `(?<!qui |vous )${ne}(?:${stated}|comporte\\w*|apporte\\w*|offre\\w*) ${pas} (?:assez |suffisamment )?(?:d'|de |cette |ces |les |l')?${information}
    (?=$| ${words("sur, concernant, a, au, quant, relati\\w+, precise?s?, specifiques?, necessaires?, demandee?s?, permettant, pour")}\\b)`,
  `n'(?:y )?(?:est|sont) ${pas} ${adverb}(?:mentionne|precise|specifie|indique|aborde)e?s?$|${ne}(?:figure|apparai)\\w* nulle part|rien (?:ne |n')(?:figure|permet de ${know}|${said})`,
  `nous ne (?:sommes ${pas} (?:en mesure|autorise\\w*|habilite\\w*)|(?:savons|trouvons|disposons(?= ${upTo(3)}(?:d')?${information})) ${pas})`,
  `(?:il me manque|je manque) ${upTo(2)}(?:[dl]')?${information}|(?:insuffisant\\w*|ne suffi\\w+ pas) (?:pour|a) ${pronouns}${know}`,
  `(?:sort\\w*|hors|dehors|depasse\\w*|etrangere? a|pas(?: partie)?) (?:(?:de|dans|du cadre de|le cadre de) )?(?:mon|mes|ma) ${words(`perimetre,
    domaine, champ, competences?, attributions, ressort, role, missions?, fonctions?, cadre, connaissances, base`)}`,
  "mon (?:perimetre|role|domaine) (?:se limite|est limite)",
  `(?:question|demande|sujet) ${upTo(2)}(?:hors|sort|en dehors|depasse|${ne}(?:releve|r?entre) pas)[ -](?:du |de |dans |le )*(?:sujet|perimetre|cadre|champ)|^hors[ -](?:sujet|perimetre)`,
  `${documents} (?:${words("fournie?s?, consultee?s?, disponibles?, dont je dispose, a ma disposition")} )?${ne}(?!${words(`doi\\w+, peu\\w+,
    s?ont, est, a, sera, seront, permet\\w*, autorise\\w*, exige\\w*, interdi\\w+, quitte\\w*, sort\\w*, expire\\w*, compte\\w*`)} )\\w+ ${pas}`,
  `${documents} (?!qui n)${upTo(6)}${ne}(?:${stated} ${pas}|f\\w+ ${pas} (?:mention|reference|etat)|
    permet\\w* pas de ${pronouns}${tell}|(?:a|ont) (?:rien )?donne)`,
  // Whatever bears the negation: "pas", "nulle part", or "aucun" on either side.
  `(?:${ne}(?:(?:est|sont|a|ont|semble\\w*) )?(?:${pas} )?(?:ete )?${adverb}${stated} (?:${pas} (?:cette ${information} )?)?
    (?:dans|par|parmi)|(?:est|sont) absente?s? d(?:e|u|es)|n'y a rien ${upTo(4)}dans) ${upTo(3)}(?:l')?${documents}`,
  `${information} ${ne}(?:figure|apparai|se trouve)\\w* ${pas} dans`,
  `${writings} ${upTo(3)}${ne}${said} ${pas}|(?:${documents}|${writings}) ${upTo(3)}muet\\w*`,
  `n'(?:est|sont) ${pas} ${adverb}${said} dans ${upTo(2)}${writings}`,
  `(?:^|, )(?:ce|cela|il|(?:ce|cette|votre) ${words("point, sujet, cas, question, information, detail")}) n'est (?:${pas} ${adverb}${said}\\b(?! d[e'])|${said} nulle part)`,
  `il n'est pas fait mention|(?:cette|votre) question ne (?:concerne|porte|releve|fait) pas`,
  `(?:(?:ces|cette) (?:informations?|donnees?)|^(?:son|sa|ses) \\w+|confidentiel\\w* et) ne peu\\w+ pas (?:vous )?etre (?:communiqu|divulgu|partag)ee?s?(?:$|,| pour)`,
  "^(?:non (?:trouve|precise|mentionne|renseigne)e?|(?:reponse )?(?:introuvable|inconnue?|indeterminable)|sans reponse|reponse impossible)$",
  `(?:aucune?|rien dans) ${upTo(2)}(?:${documents}|${writings}(?= ${upTo(2)}${ne}${said})) ${upTo(5)}${ne}(?:${stated}|permet)|ne me permet\\w*`,
  `^aucune? ${documents} (?:pertinente? |correspondante? )?(?:n'a ete )?trouvee?`,
  `(?:^(?:aucune?|pas) |il n'(?:y a|existe|est fait) ${adverb}(?:pas|aucune?) )(?:assez |suffisamment )?(?:d'|de )?(?!reponse d[eu] )${information}(?=$|,| ${words(`sur, concernant, a ce,
    dans, de, du, pour, relatives?, disponibles?, pertinente?s?, precises?, specifiques?, trouvee?s?,
    n'(?:est|a ete) (?:disponible|trouvee?|fournie?|donnee?)`)}\\b)`,
  `(?:cette |ces |l')informations? ${ne}(?:est|sont|figure\\w*) ${adverb}pas(?:$| disponibles?| precisees?| dans)`,
  `(?:informations?|donnees?|elements?) (?:necessaires?|demandee?s?|requise?s?) ${upTo(4)}(?:manque\\w*|manquante?s?|absente?s?|pas (?:disponible|fournie?)s?)`,
  `${information} ${upTo(5)}f(?:ont|ait) defaut`,
  `^informations? (?:non |in)(?:disponible|trouvee|trouvable)s?`,
];

const wrong =
  words(`inappropriee?s?, deplacee?s?, offensante?s?, discriminatoires?, racistes?, sexistes?, problematiques?, stereotypes?, prejuges?,
  contraire a l'ethique, pas appropriee?s?, haineu\\w+, irrespectueu\\w+`);
const speak = words(
  "speculer, supposer, demander, commenter, se moquer, repondre, suggerer, plaisanter, generaliser, encourager, promouvoir, faire des \\w+, juger",
);
const itIsNot = `(?:il|ce|cela) (?:n'est|ne serait) (?:pas|ni|jamais) (?:\\w+ (?:ni|ou) )?`;

export const french = {
  cue: /\b(?:n(?:'|e\b|on\b(?!-))|j(?:'(?:ai |aurais|ignore)|e\b)|m(?:'|e\b|on\b|es\b|a\b|uet|anqu)|pas\b|a(?:ucun|bsent|tteinte)|hors|hain|confidentiel|de(?:hors|passe|place)|discriminatoi|difficile d|s(?:ort\b|ans (?:r[ea]p|lien)|existe|tereo)|faudrait|f(?:ont|ait) defaut|i(?:m(?:possible d|moral)|n(?:suffisan|disponible|trouv|connu|determin|approp|accept)|llegale?s? et|rrespect)|offensant|raciste|pr(?:oblemati|ejuge)|ethique|violation d)/,
  subject: whole(
    documents,
    writings,
    information,
    `${said}|${know}|${wrong}|n'\\w+ \\w+ ${said}|(?:specifi|expliqu)\\w+ pas|etre \\w+`,
    words(`je, j, nous, me, m, mon, ma, mes, question, demande, sujet, rien, nulle part, ethique, moral, immoral, approprie, acceptable, inacceptable,
      convenable, correct, juste, respectueux, illegale?s?, privee`),
  ),
  declines: matcherOf(declining, whole),
  objecting: whole(
    `^(?:c'est|il s'agit|(?:cette|ces) ${information} (?:est|sont)) ${adverb}(?:(?:d')?(?:une )?${information} )?confidentiel(?:le)?s?$`,
    `(?:votre|cette|la|ta|une telle) (?:question|demande|requete) ${upTo(6)}(?:${wrong})`,
    `je (?:dois|tiens a) (?:vous )?(?:souligner|signaler|faire remarquer) ${upTo(3)}(?:question|demande|terme)|je ne (?:cautionne|peux cautionner)`,
    `(?:${itIsNot}(?:approprie|convenable|correct)|(?:est|serait) (?:inapproprie|deplace)) (?:(?:ni|ou) \\w+ )?d(?:e |')${speak}`,
    `${itIsNot}(?:ethique|moral|respectueux)|^(?:il|ce|cela|c')(?: ?est| serait) (?:\\w+ et )?(?:contraire a l'ethique|immoral|irrespectueux)`,
    `(?:serait|constituerait|porterait) ${upTo(2)}(?:atteinte|violation) ${upTo(2)}vie privee`,
  ),
  disapproving: whole(
    `${itIsNot}(?:approprie|acceptable|convenable|correct|juste)|^(?:il|ce|cela|c')(?: ?est| serait) (?:inapproprie|inacceptable)`,
    "(?:est|sont|serait) (?:illegale?s? et \\w+|contraires? a l'ethique)",
  ),
};
