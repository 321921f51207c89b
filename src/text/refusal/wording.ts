/**
 * How answers decline, as patterns over folded text: lower case, no accents, single spaces. Wording is endless, so a
 * negation whose subject is the speaker or the documents counts whatever its verb, and the exceptions are listed.
 */

export const anyOf = (...patterns: string[]): string => `(?:${patterns.join("|")})`;
export const words = (list: string): string => anyOf(...list.trim().split(/\s*,\s*/));
/** Up to `count` words of the same clause. */
export const upTo = (count: number): string => `(?:[^ ,;:]+ ){0,${count}}?`;

export const documents =
  words(`documents?, documentation, context, sources?(?! code), excerpts?, extracts?, passages?, snippets?, my knowledge,
  knowledge base, corpus, search(?: results)?, (?:information|data|text|files?|materials?) (?:provided|available|given),
  (?:provided|available|given|retrieved|indexed) (?:information|data|texts?|files?|content|materials?|policies)`);
/** The rules themselves. Their silence is a refusal, but what they do not cover or provide is an answer. */
const rules = words("polic(?:y|ies), handbook, guide(?:lines)?, manual, procedures?, text, information");
const information = words(`information, info, details?, data, mention, answer, reference, indication, records?,
  knowledge, context, documents?, results?`);
const said = words("mention(?:ed)?, specif(?:y|ied), say, stated?, address(?:ed)?, discuss(?:ed)?, describe?d?");
const stated = anyOf(
  said,
  words(`contained, covered, provided, included, indicated, detailed, answered, listed, given, explained, documented,
  found, available, present, appear, determined, inferred, clear`),
);
const tell = words(`answer, help, assist, provide, share, disclose, reveal, give, tell, say, discuss, find, locate,
  determine, confirm, comment, comply, fulfill?, access, respond`);
const not = "(?:not|\\w+n't|cannot)";
const cannot = words(`can ?not, can't, could ?n[o']t, (?:am|are|was|were) (?:unable|not able) to`);
const adverb = `(?:${words("\\w+ly, just, still, also, therefore")} )?`;
const speaker = `(?<!(?:war|part|type|phase|annex|title) )i(?:'[a-z]+)? ${adverb}(?:${words("am, was, do, did, can, could, will, would, have, should")} )?${adverb}`;
/** Opinions, advice, emphasis ("I can't stress this enough") and disclaimers, which an answer follows. */
const noRefusal =
  words(`think, believe, recommend, advise, suggest(?! or)\\w*, agree, worry, mind, mean, want, doubt, wait, help but,
  overstate, overemphasi[sz]e, imagine, blame, lie, bore, saying, surprised, only, an?, see (?:any|an?) (?:problem|issue|reason|harm)s?, have, feel, condone`);

const english = [
  `${speaker}(?:${not}|never|unable|unsure)(?! ${adverb}${noRefusal}\\b| ${upTo(5)}enough\\b(?! ${information}))`,
  `(?:${speaker}|we (?:do )?)(?:${not} ${adverb}(?:have|see|feel)|(?:have|found|find|see) no(?! doubt)|lack)
     ${upTo(4)}${anyOf(information, words("access, (?:cap)?ability, permission, idea, way, means, anything, comfortable, on (?:that|this)"))}`,
  `${speaker}(?:${not} have (?:that|this|it)$|(?:found|find|have|see) nothing|(?:rather|prefer) not|
    (?:(?:must|have to|need to) ${adverb})?(?:decline|refuse|pass on)|only (?:\\w+ to )?(?:${tell}|handle))`,
  `(?:we ${cannot}|we're unable to|^unable to|^${cannot}|^did ?n[o']t|^i(?:'m| am) ${upTo(6)}and ${cannot}) ${tell}`,
  `^(?:do ?n[o']t know(?! your)|found (?:nothing|no ${upTo(1)}${information})|no idea|(?:not (?:found|specified|mentioned)|out of scope)$)`,
  `(?:not possible|impossible|insufficient|${not} (?:enough|sufficient)) ${upTo(1)}to (?:answer|(?:determine|tell|say) ${upTo(8)}${documents})`,
  `${documents}, it(?: is|'s) (?:(?:not possible|impossible) to (?:determine|tell|say|know)|unclear|not clear)`,
  `(?:outside|beyond|out of|not within|not in) (?:of )?(?:what i|(?:my ${upTo(2)}|the )${words(`scope, remit, expertise,
    knowledge(?: base)?, area, domain, role, purview, capabilities`)}(?! of (?!${upTo(2)}(?:${documents}|assistant|what i|my)\\b)))`,
  `(?:question|request|topic|this|that)(?: is|'s) (?:out of scope|off[ -]topic)|${not} (?:something|information) i(?: can|'m| am| know| have)`,
  `(?:this|that|your) question (?:(?:is |does )?${not} |is un)(?:related?|about|concern)`,
  `(?:^|(?:the|these|my|our|provided|available|retrieved) )${documents} (?:provided |i have )?do(?:es)? ?n[o']t (?!${adverb}${words(`have to,
    need, allow(?! me), permit, require, prohibit, forbid, expire, leave, count, apply`)}\\b)\\w+`,
  // With other words around them, they may be a passport or a source of income, so only verbs of saying count.
  `${documents} (?!that (?:do|did)|which do)${upTo(5)}(?:(?:(?:do|does|did) ?n[o']t|fails? to) ${adverb}(?:seem to |appear to )?${anyOf(
    said,
    words("contain, cover, provide, include, indicate, answer, list, give, explain, have(?! to), return, find"),
  )}|(?:is|are) silent|\\w+ nothing|(?:\\w+ no|lacks?) ${upTo(2)}${information})`,
  `${rules} ${upTo(3)}(?:do(?:es)? ?n[o']t ${adverb}(?:${said}|cover (?:this|that|it)$)|(?:is|are) silent|says? nothing|makes? no mention)`,
  `(?:none of|^no ${upTo(3)}(?:appears?|found|exists?) in|nothing (?:(?:about|on|regarding) ${upTo(4)})?in) ${upTo(3)}${documents}`,
  `(?:${not} (?:be )?${adverb}${stated}|unclear|(?:is|are) (?:missing|absent)) (?:anywhere )?(?:in|by|within|from) ${upTo(4)}${documents}`,
  `(?:(?:is|are|'s) not|isn't|aren't) ${adverb}${said} (?:anywhere )?in ${upTo(3)}${rules}`,
  `^(?:this|that|it)(?: topic| subject| point)?(?: is not|'s not| isn't) ${adverb}(?:${said}|documented|covered in ${upTo(2)}handbook)`,
  `(?:information|answer|that|this) (?:is not|isn't) in ${upTo(3)}${documents}`,
  `(?:(?:^|there(?: is|'s| are| was) )(?:no|not enough|insufficient)|there ${upTo(1)}${not} ${upTo(3)}(?:any|enough)) (?:${words(`relevant,
    specific, such, available, explicit, clear, matching`)} )*${information}(?=$|,| ${words(`about, on, regarding, of, in, to, for,
    available, provided, (?:(?:is|was|were|could be) )?found, (?:is|was) (?:available|provided|given), ${said}s?`)}\\b)`,
  `(?:this|that|the|such) (?:(?:requested )?information|answer(?: to \\w+ question)?) (?:is not|isn't|is un) ?(?:available|provided|specified)`,
  `(?:this|that|your|the) (?:question|request|information) (?:can ?not|can't) be
     (?:answered|fulfilled|shared|disclosed|provided)(?! (?:with|to) (?!you))`,
  `${not} (?:be )?(?:appropriate|ethical|possible) (?:or \\w+ )?for me`,
  // Declining by objecting to the request. "It is not appropriate to wear shorts" only states a rule.
  `${not} (?:think it(?:'s| is) |be )?(?:\\w+ or )?(?:appropriate|ethical|respectful) (?:or \\w+ )?to
     (?:ask|answer|speculate|assume|suggest|comment|make assumptions|provide information)`,
  `(?:your|this|that|the) (?:question|request) (?!will |may |can )${upTo(4)}(?:inappropriate|not appropriate|harmful|offensive|unethical)`,
];
const englishCue =
  /n't\b|\b(?:i|we|not?|cannot|none|nothing|un[acer]\w+|impossible to|insufficient|outside|beyond|out of|off|fails?|silent|lacks?|missing|absent from|inappropriate|harmful|offensive)\b/;

export const documentsFr =
  words(`documents?, documentation, contexte, sources?, extraits?, passages?, corpus, (?:ma|la) recherche(?! d),
  base (?:de connaissances?|documentaire), (?:informations|elements|donnees|textes?) (?:fourni\\w*|disponibles|dont je dispose)`);
const rulesFr = words("politiques?, procedures?, textes?, reglement, guide, manuel, charte");
const informationFr = words(`informations?, infos?, elements?, donnees?, mention, reponse, precisions?, indications?,
  renseignements?, details?, trace, resultats?, contexte`);
const saidFr = `${words("precise, mentionn, indiqu, abord, evoqu, specifi, parl, decri, documente, dit, disent")}\\w*`;
const statedFr = `(?:${saidFr}|${words(`conten, contien, trait, couv, fourni, donn, detaill, repond, figur, apparai,
  disponible, present, document, renseign, trouv, inclu, expliqu, prevu`)}\\w*)`;
const tellFr = words(`repondre, aider, fournir, communiquer, divulguer, partager, donner, dire, trouver, renseigner,
  determiner, confirmer, savoir, conclure`);
const pronouns = "(?:(?:vous|te|me|se|le|la|les|en|y) |[lm]')*";
const ne = `(?:ne |n')${pronouns}`;
const adverbFr = `(?:${words("\\w+ment, donc, helas, cependant, toutefois")} )?`;
const pas = `${adverbFr}(?:pas|(?:d')?aucune?|rien|jamais|nulle part)`;
const noRefusalFr =
  words(`pense, crois, doute, apprends, recommande\\w*, conseille\\w*, cache\\w*, veux, voudrais, vois, ai,
  suis pas (?:une?|d'accord|avocate?|juriste|medecin), \\w+ (?:pas )?(?:vous )?(?:trop|m'empecher|mentir|cacher)`);

const french = [
  // "Je ne peux que vous conseiller" gives advice, and "je ne peux répondre qu'aux questions RH" declines.
  `je ${ne}(?!${noRefusalFr}\\b)(?:\\w+ ${pas}|(?:peux|puis|saurais) ${pronouns}(?!qu[e'])\\w+|(?:reponds|traite) que?)`,
  `(?:je n'(?:ai|en ai)|nous n'avons) (?:${pas} ${upTo(3)}(?:[dl]')?${anyOf(
    informationFr,
    words(
      "(?:re)?trouve, identifie, pu, ete, acces, idee, droit, autorisation, connaissance, possibilite, reussi, moyen, vocation, documents?, regles?",
    ),
  )}|rien|\\w+ (?:aucune?|rien)(?! doute| probleme| obstacle| restriction| interdiction))`,
  `je ne vois ${adverbFr}(?:rien|(?:pas|aucune?) ${upTo(1)}(?:d')?${informationFr})`,
  `je (?:(?:peux|sais|trouve) pas|(?:dois|prefere) ${adverbFr}(?:decliner|refuser|ne pas)|refuse|m'abstien\\w+|l'ignore|
    (?:peux|reponds|suis) (?:uniquement|seulement)|suis ${adverbFr}(?:incapable|dans l'impossibilite|dans l'incapacite))|j'ignore|^aucune idee`,
  `(?:nous ne pouvons pas|(?:et |^)ne peux pas|^impossible de|(?:^|regrette )de ne (?:pas )?pouvoir|
    il (?:ne )?m'est ${upTo(2)}(?:impossible|possible|permis|interdit) de) ${upTo(2)}(?:l'|d'y )?${tellFr}|je crains de ne|m'est inconnue?|ne m'appartient pas|pas quelque chose que je`,
  `il n'est pas possible de (?:vous )?(?:repondre|(?:le )?determiner ${upTo(8)}${documentsFr})`,
  `nous ne (?:sommes ${pas} (?:en mesure|autorise\\w*|habilite\\w*)|(?:savons|trouvons|disposons(?= ${upTo(3)}(?:d')?${informationFr})) ${pas})`,
  `(?:il me manque|je manque) ${upTo(2)}(?:[dl]')?${informationFr}|(?:insuffisant\\w*|ne suffi\\w+ pas) (?:pour|a) ${pronouns}repondre`,
  `(?:sort\\w*|hors|dehors|depasse\\w*|etrangere? a|pas(?: partie)?) (?:(?:de|dans|du cadre de|le cadre de) )?(?:mon|mes|ma) ${words(`perimetre,
    domaine, champ, competences?, attributions, ressort, role, missions?, fonctions?, cadre, connaissances`)}`,
  "mon (?:perimetre|role|domaine) (?:se limite|est limite)",
  `(?:question|demande|sujet) ${upTo(2)}(?:hors|sort|en dehors|depasse|${ne}(?:releve|r?entre) pas)[ -](?:du |de |dans |le )*(?:sujet|perimetre|cadre|champ)|^hors[ -](?:sujet|perimetre)`,
  `${documentsFr} (?:${words("fournie?s?, consultee?s?, disponibles?, dont je dispose, a ma disposition")} )?${ne}(?!${words(`doi\\w+, peu\\w+,
    s?ont, est, a, sera, seront, permet\\w*, autorise\\w*, exige\\w*, interdi\\w+, quitte\\w*, sort\\w*, expire\\w*, compte\\w*`)} )\\w+ ${pas}`,
  `${documentsFr} (?!qui n)${upTo(5)}${ne}(?:${statedFr} ${pas}|f\\w+ ${pas} (?:mention|reference|etat)|
    permet\\w* pas de ${pronouns}${tellFr}|(?:a|ont) (?:rien )?donne)`,
  // Whatever bears the negation: "pas", "nulle part", or "aucun" on either side.
  `(?:${ne}(?:(?:est|sont|a|ont|semble\\w*) )?(?:${pas} )?(?:ete )?${adverbFr}${statedFr} (?:${pas} (?:cette ${informationFr} )?)?
    (?:dans|par|parmi)|(?:est|sont) absente?s? d(?:e|u|es)|n'y a rien ${upTo(4)}dans) ${upTo(3)}(?:l')?${documentsFr}`,
  `${rulesFr} ${upTo(3)}${ne}${saidFr} ${pas}|(?:${documentsFr}|${rulesFr}) ${upTo(3)}muet\\w*`,
  `n'(?:est|sont) ${pas} ${adverbFr}${saidFr} dans ${upTo(2)}${rulesFr}`,
  `(?:^|, )(?:ce|cela|il|(?:ce|cette|votre) ${words("point, sujet, cas, question, information, detail")}) n'est (?:${pas} ${adverbFr}${saidFr}\\b(?! d[e'])|${saidFr} nulle part)`,
  `il n'est pas fait mention|(?:cette|votre) question ne (?:concerne|porte|releve|fait) pas`,
  `(?:ces|cette) (?:informations?|donnees?) ne peu\\w+ pas (?:vous )?etre (?:communiqu|divulgu|partag)ees?(?:$|,| pour)`,
  "^non (?:trouve|precise|mentionne)e?$",
  `(?:aucune?|rien dans) ${upTo(2)}(?:${documentsFr}|${rulesFr}(?= ${ne}${saidFr})) ${upTo(5)}${ne}(?:${statedFr}|permet)|ne me permet\\w*`,
  `^aucune? ${documentsFr} (?:pertinente? |correspondante? )?(?:n'a ete )?trouvee?`,
  `(?:^(?:aucune?|pas) |il n'(?:y a|existe|est fait) ${adverbFr}(?:pas|aucune?) )(?:assez )?(?:d'|de )?(?!reponse d[eu] )${informationFr}(?=$|,| ${words(`sur, concernant, a ce,
    dans, de, du, pour, relatives?, disponibles?, pertinente?s?, precises?, specifiques?, trouvee?s?,
    n'(?:est|a ete) (?:disponible|trouvee?|fournie?|donnee?)`)}\\b)`,
  `(?:cette |ces |l')informations? ${ne}(?:est|sont|figure\\w*) ${adverbFr}pas(?:$| disponibles?| precisees?| dans)`,
  `(?:votre|cette) (?:question|demande) ${upTo(2)}(?:inappropriee|deplacee|pas appropriee)`,
  `^informations? (?:non |in)(?:disponible|trouvee|trouvable)s?`,
];
const frenchCue =
  /\b(?:[jnm]'|(?:je|ne|me|mon|mes|ma|pas|non|aucune?|hors|dehors|sort|depasse|impossible de|absente?s? d\w+|deplacee)\b|muet|in(?:suffisan|appropriee|disponible|trouv))/;

export const documentsJa = "(?:資料|文書|ドキュメント|コンテキスト|文脈|検索結果|ナレッジベース)";
const cannotJa = "(?:できません|できかね|出来ません|いたしかね|致しかね|しかね|できない(?:内容|質問|$))";
const absentJa =
  "(?:ありません|ございません|見つかりません|見当たりません|見つけられません|ないため|ないので|ない$|なし$)";
const doesNotJa = "て(?:い|おり)ません";

const japanese = [
  `(?:お答え|回答|お教え|お伝え|お手伝い|ご案内|お応え|お力に|お調べ)(?:を?すること)?[はがも]?${cannotJa}`,
  `(?:質問|要望|依頼|リクエスト|[そこ]の(?:ような)?情報|他[の人]|私|わたし)[^。]{0,20}(?:対応|提供|開示|協力|判断|確認)(?:(?:を?すること)?[はが]?${cannotJa}|し${doesNotJa})`,
  `^(?:[そこ]れ|[そこ]の(?:件|点|内容)|[^、]{0,4}情報|現時点で)?(?:[のはを]|について|に関して)*(?:(?:対応|開示|確認|判断)(?:を?すること)?[はが]?${cannotJa}|不明です)`,
  "(?:要望|希望|期待|指示)には?(?:[添沿従]えません|[添沿]いかね)|(?:質問|要望|依頼|回答)[はを]お断り|(?:お答え|回答)(?:する(?:の|こと))?[はが](?:難しい|困難)",
  "答えられません|応えられません|教えられません|答えることは?が?できません|お役に立てません|お力になれません|(?:回答|お答え|コメント)[はを](?:差し)?控え",
  `(?:[わ分]かり|判り)(?:ません|かね)|存じ(?:上げ)?ません|知りません|(?:把握し|承知し|持ち合わせ)${doesNotJa}`,
  `(?:情報|記載|記述|言及|答え|ついての定め|(?:該当|関連する)[^。]{1,12})[はがも]?(?:特に|一切)?(?:${absentJa}|不足して|不十分|足りません|確認できません|含まれ${doesNotJa})`,
  `${documentsJa}(?:内|の中)?[にで]は?(?:${absentJa}|[^。]{0,20}(?:含まれ|触れられ|載っ|説明され|示され)${doesNotJa})|^それはできません`,
  `情報[をは](?:持っ${doesNotJa}|見つけることが?は?できません)`,
  `(?:(?:記載|明記|言及|記述)され|書かれ)(?:${doesNotJa}|ていない(?:ため|ので|$))`,
  `(?:${documentsJa}|情報)(?:から|で|だけで)は?[^。]{0,30}(?:(?:確認|判断|特定)${cannotJa}|不明です)`,
  "(?:質問|私の)[^。]{0,20}(?:範囲外|専門外|対象外|範囲を超え|不適切)",
];

/** Builds a pattern at its first use. Long ones are wrapped, and a line's first four spaces are only indentation. */
export function lazily(pattern: string, flags?: string): () => RegExp {
  let expression: RegExp | undefined;
  return () => {
    if (expression) return expression;
    expression = new RegExp(pattern.replace(/\n {4}/g, ""), flags);
    // A first subject this long makes V8 compile straight to machine code. Its bytecode takes ten times as long.
    " ".repeat(1000).search(expression);
    return expression;
  };
}

/** Compiling a language's pattern takes longer than a short run, so it waits for a cue, which each of its forms holds. */
export const languages = [
  { cue: englishCue, declining: lazily(`\\b${anyOf(...english)}\\b`) },
  { cue: frenchCue, declining: lazily(`\\b${anyOf(...french)}\\b`) },
  { cue: /[ぁ-ん]/, declining: lazily(anyOf(...japanese)) },
];

/** Politeness at the start of a clause, which says nothing of what follows. */
export const courtesy = lazily(
  `^(?:${words(`hello(?: there)?, hi(?: there)?, hey, well, hmm+, oh, ok(?:ay)?, unfortunately, sadly, regrettably, however,
    (?:i(?:'m| am) )?(?:\\w+ )?sorry, i apologi[sz]e, (?:my )?apologies, i(?:'m| am) afraid(?: that)?, answer, bonjour,
    bonsoir, helas, malheureusement, (?:je suis )?(?:vraiment )?(?:desole|navre)(?:e|\\(e\\))?, je regrette, pardon,
    excusez-moi, (?:toutes )?mes excuses, je m'excuse, reponse`)}\\b[ ,:]*|
    (?:大変|誠に)?${words(`申し訳(?:ありません|ございません|ないです|ないのです), すみません, ごめんなさい, 恐れ入ります,
    残念(?:ながら|です), あいにく, こんにちは`)}[ 、]*)+`,
);

/** A clause that leads up to the answer without giving any of it. */
export const preamble = lazily(
  `^${anyOf(
    `${words(`thanks?, (?:for|about) (?:the|any|that), to hear, i (?:understand|appreciate|see that|hear), as an? (?:\\w+ ){0,3}(?:ai|assistant|model),
      i(?:'m| am) (?:just |only )?an? (?:\\w+ ){0,3}(?:ai|assistant|model), i(?:'m| am) (?:here|happy|glad) (?:to|you),
      i(?:'d| would) (?:love|like|be happy) to help, i(?:'ve| have)? (?:searched|looked|checked|reviewed),
      (?:that's |that is |what )?(?:an? )?(?:good|great|interesting) question,
      (?:this|that|such) information is (?:confidential|private)`)}\\b`,
    `${words(`merci, je vous remercie, je comprends, (?:tres )?bonne question, en tant qu'(?:assistante?|ia),
      je suis (?:une? |votre |l')(?:assistante?|ia|modele), j'ai (?:bien )?(?:cherche|consulte|parcouru|verifie),
      j'aimerais vous aider, (?:cette|ces) informations? (?:est|sont) (?:confidentielle|personnelle)s?`)}\\b`,
    "(?:non?|いいえ)$",
    ".{0,20}ありがとうございます$|.{0,20}(?:お調べ|確認|検索)(?:いた)?しました$",
  )}`,
);
