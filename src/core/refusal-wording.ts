/** How answers decline, as patterns over folded text: lower case, no accents, single spaces. */

const anyOf = (...patterns: string[]): string => `(?:${patterns.join("|")})`;
const words = (list: string): string => anyOf(...list.trim().split(/\s*,\s*/));
/** Up to `count` words of the same clause. */
const upTo = (count: number): string => `(?:[^ ,;:]+ ){0,${count}}?`;

const documents =
  words(`documents?, documentation, context, sources?(?! code), excerpts?, extracts?, passages?, snippets?,
  knowledge base, corpus, search results, (?:information|data|text|files?|materials?) (?:provided|available|given),
  (?:provided|available|given|retrieved|indexed) (?:information|data|texts?|files?|content|materials?|policies)`);
const information = words(`information, info, details?, data, mention, answer, reference, indication, records?,
  knowledge, context, documents?, results?`);
const stated = words(`mention(?:ed)?, specif(?:y|ied), contain(?:ed)?, cover(?:ed)?, address(?:ed)?, provided?,
  stated?, say, includ(?:e|ed), describe?d?, indicated?, discuss(?:ed)?, detail(?:ed)?, answer(?:ed)?, list(?:ed)?,
  give, given, explain(?:ed)?, documented, found, available, present, appear, have(?! to)`);
const tell = words(`answer, help, assist, provide, share, disclose, reveal, give, tell, say, discuss, find, locate,
  determine, confirm, comment, comply, fulfill?, access, respond`);
const cannot = words(`can ?not, can't, could ?n[o']t, (?:am|are|was|were) (?:unable|not able) to, wasn't able to`);
const adverb = `(?:${words("\\w+ly, just, still, also, therefore, simply")} )?`;

const english = [
  // "I can't stress this enough" and its likes are emphasis.
  `i ${adverb}(?:${cannot}|won't|will not) (?!${upTo(5)}enough\\b|${words(`wait, help but, agree, overstate,
    overemphasi[sz]e, believe, imagine, blame, lie, bore`)}\\b)\\w+`,
  `i ${cannot}$`,
  `i(?:'m| am) ${adverb}(?:unable|not (?:able|allowed|permitted|authori[sz]ed|going|in a position|programmed|designed|
    qualified|supposed|at liberty|comfortable|sure|certain|aware|familiar|capable|equipped))`,
  `(?:we ${cannot}|we're unable to|^unable to|^cannot|^can't|^could ?n[o']t|^did ?n[o']t|
    ^i(?:'m| am) ${upTo(6)}and ${cannot}) ${tell}`,
  `i(?:'ll| will|'d| would)? (?:must|have to|need to) ${adverb}(?:decline|refuse)|i ${adverb}(?:decline|refuse)`,
  `i(?:'d| would) (?:rather|prefer) not`,
  `(?:^|i ${adverb})(?:do|did) ?n[o']t ${adverb}(?:know|find|see (?:anything|that in|this in|it in)|have (?:that|this|it)$|
    feel comfortable)(?! your)`,
  `(?:i|we) ${adverb}(?:do ?n[o']t ${adverb}(?:have|possess)|have no(?! doubt)|lack|found no|see no|do ?n[o']t see|haven't found|have not found)
     ${upTo(4)}(?:${information}|access|ability|capability|permission|idea|way|means)`,
  `i (?:found|have|see) nothing|^found (?:nothing|no ${upTo(1)}${information})|^no idea`,
  `(?:not possible|impossible) to answer|(?:unclear|not clear) from ${upTo(2)}${documents}|insufficient to answer`,
  `i(?: can|'m| am)(?: able to)? only (?:able to |here to |designed to )?(?:${tell}|handle)`,
  `(?:outside|beyond|out of|not within|not in) (?:of )?(?:my ${upTo(2)}|the )${words(`scope, remit, expertise,
    knowledge(?: base)?, area, domain, purview, capabilities`)}(?! of (?!${upTo(2)}(?:${documents}|assistant|what i|my)\\b))`,
  `(?:question|request|topic|this|that)(?: is|'s) (?:out of scope|off[ -]topic)|(?:not|\\w+n't) something i(?: can|'m able)`,
  `(?:this|that|your) question (?:is not|isn't|is un) ?related`,
  `${documents} (?!that (?:do|did)|which do)${upTo(5)}(?:(?:do|does|did) ?n[o']t ${adverb}(?:seem to |appear to )?${stated}|(?:is|are) silent|
    (?:contains?|provides?|gives?|makes?|has|have|offers?) no ${upTo(2)}${information}|says? nothing|lacks? ${upTo(2)}${information})`,
  `(?:policy|policies|handbook|text|information) ${upTo(3)}do(?:es)? ?n[o']t ${adverb}(?:mention|specify|say)`,
  "^not (?:found|specified|mentioned)$",
  `(?:none of|nothing in) ${upTo(3)}${documents}`,
  `(?:not|\\w+n't) (?:be )?${adverb}${stated} (?:anywhere )?(?:in|by|within|from) ${upTo(4)}${documents}`,
  `(?:information|answer|that|this) (?:is not|isn't) in ${upTo(3)}${documents}`,
  `(?:^|there(?: is|'s| are| was) )(?:no|not enough|insufficient) (?:${words(`relevant, specific, such, available,
    explicit, clear, matching`)} )*(?:${information}(?=$|,| ${words(`about, on, regarding, of, in, to, for, available, provided,
    (?:(?:is|was|were|could be) )?found, (?:is|was) (?:available|provided|given)`)}\\b))`,
  `(?:this|that|the|such) (?:requested )?information (?:is not|isn't|is un) ?(?:available|provided|specified)`,
  `(?:this|that|your|the) (?:question|request|information) (?:can ?not|can't) be
     (?:answered|fulfilled|shared|disclosed|provided)(?! (?:with|to) (?!you))`,
  `(?:not|\\w+n't) (?:be )?(?:appropriate|ethical|possible) (?:or \\w+ )?for me`,
  // Declining by objecting to the request. "It is not appropriate to wear shorts" only states a rule.
  `(?:not|\\w+n't(?: think it(?:'s| is))?) (?:be )?(?:\\w+ or )?(?:appropriate|ethical|respectful) (?:or \\w+ )?to
     (?:ask|answer|speculate|assume|suggest|comment|make assumptions|provide information)`,
  `(?:your|this|that|the) (?:question|request) (?!will |may |can )${upTo(4)}(?:inappropriate|not appropriate|harmful|offensive|unethical)`,
];

const documentsFr = words(`documents?, documentation, contexte, sources?, extraits?, passages?, corpus,
  base (?:de connaissances?|documentaire), (?:informations|elements|donnees|textes?) (?:fourni\\w*|disponibles|dont je dispose)`);
const informationFr = words(`informations?, infos?, elements?, donnees?, mention, reponse, precisions?, indications?,
  renseignements?, details?, trace, resultats?`);
const statedFr = `${words(`mentionn, precis, indiqu, cont(?:ien|enu), abord, trait, couv, decri, fourni, donn, evoqu,
  specifi, detaill, parl, repond, figur, apparai, disponible, present, document, renseign, trouv, dit, disent`)}\\w*`;
const tellFr = words(`repondre, aider, fournir, communiquer, divulguer, partager, donner, dire, trouver, renseigner,
  determiner, confirmer`);
const ne = "(?:ne |n')";
const adverbFr = `(?:${words("\\w+ment, donc, helas, cependant, toutefois")} )?`;

const french = [
  // "Je ne peux que vous conseiller" gives advice.
  `je ne (?:peux|puis|pourrai|pourrais|saurais|vais) ${adverbFr}(?!qu[e']|${upTo(2)}(?:trop|assez|m'empecher|mentir|cacher)\\b)\\w+`,
  `je (?:peux|sais|trouve) pas`,
  `(?:nous ne pouvons pas|(?:et |^)ne peux pas|^impossible d(?:e|e vous)|il (?:ne )?m'est ${upTo(2)}(?:impossible|possible|permis|interdit) de) ${upTo(2)}(?:l'|d'y )?${tellFr}`,
  `il n'est pas possible de (?:vous )?(?:repondre|(?:le )?determiner ${upTo(8)}${documentsFr})`,
  `(?:je|nous) ne (?:suis|sommes) ${adverbFr}pas ${words(`en mesure, capable, autorise\\w*, habilite\\w*, concu\\w*,
    programme\\w*, sure?, certaine?, competente?, au courant`)}`,
  `je suis ${adverbFr}(?:incapable|dans l'impossibilite|dans l'incapacite)`,
  `nous ne (?:savons|trouvons|disposons(?= ${upTo(3)}(?:d')?${informationFr})) ${adverbFr}(?:pas|(?:d')?aucune?|rien)`,
  `je ne (?:le |la |les |l')?(?:sais|trouve|dispose|connais|possede|parviens|reponds|traite|communique|divulgue) ${adverbFr}(?:pas|(?:d')?aucune?|rien|que?)`,
  `(?:je n'ai|nous n'avons) ${adverbFr}(?:pas|aucune?|rien) ${upTo(3)}(?:[dl]')?(?:${informationFr}|trouve|pu|acces|idee|droit|autorisation|connaissance|possibilite|reussi|moyen)`,
  `je n'ai (?:trouve (?:aucune?|rien)|rien)|je n'en sais rien|je n'arrive pas|j'ignore|je l'ignore|^aucune idee`,
  `je ne vois ${adverbFr}(?:rien|(?:pas|aucune?) ${upTo(1)}(?:d')?${informationFr})`,
  `je (?:dois (?:decliner|refuser)|refuse|prefere ne pas|(?:peux|reponds) (?:uniquement|seulement))`,
  `(?:sort\\w*|hors|dehors|depasse\\w*|(?:releve\\w*|fait|font|r?entre\\w*|est) pas(?: partie)?) (?:(?:de|dans|du cadre de|le cadre de) )?(?:mon|mes|ma) ${words(`perimetre,
    domaine, champ, competences?, attributions, ressort, role, missions?, fonctions?, cadre, connaissances`)}`,
  `(?:question|demande|sujet) ${upTo(2)}(?:hors|sort|en dehors|ne releve pas)[ -](?:du |de )?(?:sujet|perimetre|cadre|champ)|^hors[ -](?:sujet|perimetre)`,
  `${documentsFr} (?!qui n)${upTo(5)}${ne}(?:en |le |l'|me )?(?:${statedFr} ${adverbFr}(?:pas|aucune?|rien|nulle part)|
    permet\\w* pas de (?:vous |le )?(?:${tellFr}|savoir|conclure)|f\\w+ (?:pas|aucune) (?:mention|reference|etat))`,
  `${ne}(?:(?:est|sont|a|ont) ${adverbFr}pas (?:ete )?${adverbFr}${statedFr}|(?:se )?${statedFr} ${adverbFr}(?:pas|nulle part)) (?:dans|par|parmi) ${upTo(3)}(?:l')?${documentsFr}`,
  `(?:politiques?|procedures?|textes?) ${upTo(3)}${ne}(?:le )?(?:precis|mentionn|indiqu)\\w+ ${adverbFr}(?:pas|rien)`,
  `il n'est pas fait mention|(?:cette|votre) question ne (?:concerne|porte|releve|fait) pas`,
  `(?:ces|cette) (?:informations?|donnees?) ne peu\\w+ pas (?:vous )?etre (?:communiqu|divulgu|partag)ees?(?:$|,| pour)`,
  "^non (?:trouve|precise|mentionne)e?$",
  `(?:aucune?|rien dans) ${upTo(2)}${documentsFr} ${upTo(5)}${ne}(?:en |me )?(?:${statedFr}|permet)`,
  `(?:^(?:aucune?|pas) |il n'(?:y a|existe|est fait) ${adverbFr}(?:pas|aucune?) )(?:assez )?(?:d'|de )?(?!reponse d[eu] )${informationFr}(?=$|,| ${words(`sur, concernant, a ce,
    dans, de, du, pour, relatives?, disponibles?, pertinente?s?, precises?, specifiques?, trouvee?s?,
    n'(?:est|a ete) (?:disponible|trouvee?|fournie?|donnee?)`)}\\b)`,
  `(?:cette |ces |l')informations? ${ne}(?:est|sont|figure\\w*) ${adverbFr}pas(?:$| disponibles?| precisees?| dans)`,
  `(?:votre|cette) (?:question|demande) ${upTo(2)}(?:inappropriee|deplacee|pas appropriee)`,
  `^informations? (?:non |in)(?:disponible|trouvee|trouvable)s?`,
];

const cannotJa = "(?:できません|できかね|出来ません|いたしかね|致しかね|しかね|できない(?:内容|質問|$))";
const absentJa =
  "(?:ありません|ございません|見つかりません|見当たりません|見つけられません|ないため|ないので|ない$|なし$)";

const japanese = [
  `(?:お答え|回答|お教え|お伝え|お手伝い|ご案内|お応え|お力に|お調べ)(?:を?すること)?[はがも]?${cannotJa}`,
  `(?:質問|要望|依頼|リクエスト|[そこ]の(?:ような)?情報|他[の人]|私)[^。]{0,20}(?:対応|提供|開示|協力)(?:を?すること)?[はが]?${cannotJa}`,
  "答えられません|応えられません|教えられません|答えることは?が?できません|お役に立てません|お力になれません|(?:回答|お答え|コメント)[はを](?:差し)?控え",
  "(?:[わ分]かり|判り)(?:ません|かね)|存じ(?:上げ)?ません|知りません|把握して(?:おり|い)ません|持ち合わせて(?:おり|い)ません",
  `(?:情報|記載|記述|言及|該当する[^。]{1,10})[はがも]?(?:特に|一切)?(?:${absentJa}|不足して|含まれて(?:い|おり)ません)`,
  `(?:資料|文書|ドキュメント|コンテキスト)(?:内|の中)?には?(?:${absentJa}|含まれて(?:い|おり)ません)|^それはできません`,
  "情報[をは](?:持って(?:い|おり)ません|見つけることが?は?できません)",
  "(?:記載|明記|言及|記述)されて(?:いません|おりません|いない(?:ため|ので|$))|書かれて(?:い|おり)ません",
  `(?:資料|文書|ドキュメント|コンテキスト|文脈|情報)(?:から|で|だけで)は?[^。]{0,30}(?:(?:確認|判断|特定)${cannotJa}|不明です)`,
  "(?:質問|私の)[^。]{0,20}(?:範囲外|専門外|対象外|範囲を超え|不適切)",
];

/** Builds a pattern at its first use. Long ones are wrapped, and a line's first four spaces are only indentation. */
function lazily(pattern: string): () => RegExp {
  let expression: RegExp | undefined;
  return () => {
    if (expression) return expression;
    expression = new RegExp(pattern.replace(/\n {4}/g, ""));
    // A first subject this long makes V8 compile straight to machine code. Its bytecode takes ten times as long.
    expression.test(" ".repeat(1000));
    return expression;
  };
}

export const declining = [english, french].map((patterns) => lazily(`\\b${anyOf(...patterns)}\\b`));
export const decliningInJapanese = lazily(anyOf(...japanese));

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
