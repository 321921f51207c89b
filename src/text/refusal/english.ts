/**
 * How a clause declines in English. Wording is endless, so the rules go by who is negated: the speaker or the documents,
 * whatever the verb; anything else, with a verb of saying or of knowing, or with information as its object.
 */
import { anyOf, matcherOf, upTo, whole, words } from "./patterns.ts";

const supplied = words(
  `provided, supplied, given, available, retrieved, indexed, attached, shared, uploaded, presented, above`,
);
/** Anything is a document once it is said to be supplied. */
export const documents = anyOf(
  words(`documents?, docs, documentation, context, sources?(?! code), excerpts?, extracts?, passages?, snippets?, my knowledge,
    knowledge base, corpus, search(?: results)?, evidence, text, my (?:training )?data`),
  `(?:the|these|this|any) ${supplied}(?: \\w+){1,3}?`,
  `\\w+ (?:${supplied}(?! (?:to|by|for|with|at)\\b)|(?:that )?(?:you(?:'ve| have)? (?:provided|shared|sent|gave|pasted|uploaded)|i have(?: access to)?))`,
);
/** What is written. Its silence declines, but what a policy does not cover or provide is an answer. */
export const writings =
  words(`polic(?:y|ies), handbook, guide(?:lines)?, manual, procedures?, information, articles?, reports?, filings?,
  statements?, records, files?, tables?, pages?, slides, notes, transcripts?, materials?, data, faq, brochure, sheet, results`);
/** Writings that only tell, and lay down no rule. */
const accounts = words(
  "articles?, reports?, filings?, statements?, transcripts?, tables?, slides, notes, brochure, faq, balance sheet",
);
const information = words(`information, info, details?, data, mention, answers?, references?, indication, records?,
  knowledge, context, documents?, results?, figures?, specifics, insights?`);
/** With another adjective, as in "no personal information", it is a fact about something else. */
const someInformation = `(?:${words(`any, the, this, that, an?, enough, sufficient, relevant, specific, such, available, explicit, clear, direct,
  matching, necessary, required, requested, needed, detailed, exact, precise, further, more, additional, much, financial`)} )*${information}
    (?=$|,| ${words(`about, on, regarding, concerning, related, of, in, to, for, as to, that, you, needed, necessary, required,
      available, provided, given, here, (?:(?:is|was|were|could be) )?found, (?:is|are|was) (?:available|provided|given|made)`)}\\b)`;
const say = words(
  "mention, specify, say, state, discuss, describe, talk about, tell (?:us|me), elaborate, (?:go|get|delve) into, touch on, speak to",
);
const said = words("mentioned, specified, stated, addressed, discussed, described, documented");
const hold =
  words(`contain, cover, provide, include, indicate, address, answer, list, give, explain, ha(?:s|ve)(?! to), offer, show,
  disclose, report, present, detail, outline, identify, name, break, return, find`);
const held =
  words(`contained, covered, provided, included, indicated, detailed, answered, listed, given, explained, shown,
  disclosed, reported, found, available, present, appear, determined, inferred, clear, known`);
const know =
  words(`answer, determine, tell(?! an? \\w+ from), say, know, calculate, compute, ascertain, conclude, infer, deduce, assess, work out, quantify,
  (?:give|provide) ${upTo(3)}answer`);
const tell = anyOf(
  know,
  words(
    "help, assist, provide, share, disclose, reveal, give, discuss, find, locate, identify, name, confirm, comment, comply, fulfill?, access, respond",
  ),
);
const not = "(?:not|\\w+n't|cannot)";
const cannot = words(`can ?not, can't, could ?n[o']t, won't, (?:am|are|was|were) (?:unable|not able) to`);
const impossible = words("(?:not|isn't) (?:\\w+ly )?(?:possible|feasible), impossible, no way");
const adverb = `(?:${words("\\w+ly, just, still, also, therefore")} )?`;
const doesNot = `(?:(?:do|does|did) ?n[o']t|fails? to) ${adverb}(?:seem to |appear to )?`;
const isNot = `(?:(?:is|are|was|were|'s|has|have) ?n[o']t) (?:been )?${adverb}`;
const speaker = `(?<!(?:war|part|type|phase|annex|title) )i(?:'[a-z]+)? ${adverb}(?:${words("am, was, do, did, can, could, will, would, have, should")} )?${adverb}`;
/** Opinions, advice, emphasis ("I can't stress this enough"), disclaimers and a clean review, which are answers or lead to one. */
const noRefusal =
  words(`think, believe, recommend, advise(?! on| you on), suggest(?! or)\\w*, agree, worry, mind, mean, want, doubt, wait, help but,
  overstate, overemphasi[sz]e, imagine, blame, lie, bore, saying, surprised, only, an?, have, feel, condone,
  (?:able to |to )?(?:see|find|spot|detect|notice|identify) (?:anything wrong|(?:any|an?) (?:\\w+ )?(?:problem|issue|reason|harm|error|mistake|bug|typo|fault|flaw)s?)`);

const bySpeaker = [
  `${speaker}(?:${not}|never|unable|unsure)(?! ${adverb}${noRefusal}\\b| ${upTo(5)}enough\\b(?! ${information}))`,
  `(?:${speaker}|we (?:do )?|^(?:i|i'm) ${upTo(8)}and (?:do )?)(?:${not} ${adverb}(?:have|see|feel)|(?:have|found|find|see) no(?! doubt)|lack)
     ${upTo(5)}${anyOf(information, words("access, (?:cap)?abilit(?:y|ies), permission, idea, way, means, comfortable, on (?:that|this), anything(?! wrong)"))}`,
  `${speaker}(?:${not} have (?:that|this|it|the|your)|(?:found|find|have|see) nothing(?! wrong)|(?:rather|prefer) not|
    (?:(?:must|have to|need to) ${adverb})?(?:decline|refuse|refrain|pass on)|only (?:\\w+ to )?(?:${tell}|handle))`,
  `(?:we ${cannot}|we're unable to|^unable to|^${cannot}|^did ?n[o']t|^(?:i|i'm|as an?) ${upTo(12)}and ${adverb}${cannot}) ${adverb}${tell}`,
  `(?:i|search) ${upTo(10)}(?:(?:came|come|turned) (?:up|back) (?:empty|(?:with )?nothing(?! wrong))|returned nothing)`,
  `^(?:do ?n[o']t know(?! your)|found (?:nothing|no ${upTo(1)}${information})|no idea)`,
  `(?:i|we)(?:'d| would| will)? (?:need|require) (?:more|additional|further) ${upTo(1)}${information}|(?:i|we)(?:'d| would) need (?:to (?:see|know|have|access)|(?!to |you)\\w+)`,
  `(?:outside|beyond|out of|not within|not in) (?:of )?(?:what i|(?:my ${upTo(2)}|the )${words(`scope, remit, expertise, programming,
    knowledge(?: base)?, area, domain, role, purview, (?:cap)?abilit(?:y|ies)`)}(?! of (?!${upTo(2)}(?:${documents}|assistant|what i|my)\\b)))`,
  `(?:against|violates?) my|(?:prevents?|prohibits?|forbids?|${not} (?:allow|permit)) me|${not} (?:be )?(?:\\w+ or )?(?:appropriate|ethical|possible|right) (?:or \\w+ )?for me`,
  `(?:question|request|topic|this|that)(?: is|'s) (?:out of scope|off[ -]topic|unanswerable)|${not} (?:something|information) i(?: can|'m| am| know| have)`,
  `(?:this|that|your|the) question (?:(?:is |does )?${not} |is un)(?:related?|about|concern|answerable|clear)`,
];

/** What documents do not do as objects under a rule, or as the rule itself. */
const rule = words(
  "have to, need, allow(?! me| us), permit, require, prohibit, forbid, expire, leave, count, apply, work, fit, match, support, come",
);

const byDocuments = [
  `(?:^|(?:the|these|my|our) )(?:${supplied} )?(?:documents?|documentation|context|sources|excerpts?|passages?|text|my knowledge|knowledge base) (?:${supplied} |i have )?
    ${doesNot}(?!${adverb}${rule}\\b)\\w+`,
  `(?:the|these) (?:${supplied}(?: \\w+){1,2}|\\w+ (?:you )?${supplied}) ${doesNot}(?!${adverb}${rule}\\b)\\w+`,
  // With other words around them, they may be a passport or a source of income, so only verbs of saying count.
  `${documents} (?!that (?:do|did)|which do)${upTo(6)}(?:${doesNot}(?:${say}|${hold})|(?:is|are) (?:silent|insufficient|not (?:enough|sufficient)))`,
  `(?:${documents}|${writings}) ${upTo(4)}(?:(?:is|are) silent|(?:says?|has|have|contains?|mentions?) nothing|${doesNot}(?:address|indicate|disclose|cover (?:this|that|it)$))`,
  `${documents} ${upTo(14)}(?:${hold}|${say})s? (?:no ${upTo(1)}${information}|neither|none)|(?:${hold}|${say})s? nothing (?:about|on|regarding)`,
  `(?:the|this|these) (?:\\w+ ){0,2}${accounts} ${upTo(2)}${doesNot}${hold}|^none (?:${say}|${hold})s?`,
  `(?:falls?|is|lies) (?:outside|beyond) (?:of )?(?:the|my|these) ${documents}(?! of)`,
  `(?:none|neither) of ${upTo(3)}(?:${documents}|(?:${writings}|them) ${upTo(3)}(?:${say}|${hold}|relate)s?)`,
  `(?:^no ${upTo(3)}(?:appears?|found|exists?) in|nothing (?:(?:about|on|regarding) ${upTo(4)})?in) ${upTo(3)}(?:${documents}|${writings})`,
  `(?:${not} (?:be |been )?${adverb}(?:${said}|${held})|unclear|unknown|(?:is|are) (?:missing|absent)) (?:or \\w+ )?(?:anywhere )?(?:in|by|within|from|based on) ${upTo(4)}${documents}`,
  `${isNot}(?:${said}|disclosed|given|shown) (?:anywhere )?(?:in|on) ${upTo(4)}${writings}`,
  `(?:${information}|that|this) ${isNot}(?:in|part of) ${upTo(3)}(?:${documents}|${writings})`,
];

const byAnything = [
  `(?<!(?:that|which|who|you) )${doesNot}(?:mention|discuss|talk about|touch on|elaborate|(?:${say}|${hold}) ${words("wh\\w+, how, if, anything (?:about|on)")}|
    (?:say|specify|state)(?:$| it$| this$| that$| the))`,
  `(?<!(?:that|which|who|you) )(?:${doesNot}(?:${say}|${hold}) |(?:${hold}|make|return|yield)(?:s|ed)? no |lacks? )${someInformation}`,
  `(?:(?:^|there(?: is|'s| are| was) ${adverb})(?:no|not enough|insufficient)|there ${upTo(1)}${not}(?: \\w+ to be)?) ${someInformation}`,
  `${isNot}(?:(?:mentioned|specified|stated)(?:$| anywhere| here| in| wh\\w+| if| how)|${said}$)|^(?:this|that|it)(?: \\w+)? ${isNot}covered in ${upTo(2)}handbook`,
  `(?:this|that|these|the|such) (?:\\w+ )?(?:information|answer|details?|figures?|data|material|values?|numbers) ${upTo(8)}
    (?:${isNot}(?:(?:publicly )?available|provided|given|known|found|present)(?! to (?!me|us))|(?:is|are) (?:unavailable|missing))`,
  `(?:information|details|data) (?:about|on|regarding) ${upTo(10)}${isNot}(?:${said}|${held})`,
  `(?:more|additional|further) ${upTo(1)}${information} (?:is|are|would be) (?:needed|required|necessary) to ${adverb}${know}`,
  // A negation about the question itself, and not about what it asks.
  `(?:${not}|no|nothing|unrelated|irrelevant) ${upTo(6)}(?:to|on|about|regarding|for|answers?|address(?:es)?) (?:(?:your|this|that|the) (?:question|query)|(?:this|that) (?:subject|topic))`,
  `(?:${documents}|${writings}) ${upTo(3)}(?:is|are|seems?|appears?) (?:to be )?(?:unrelated|irrelevant|not relevant|incomplete|cut off)(?=$|,| to| and)`,
  // That the thing cannot be known.
  `(?:${impossible}|(?:difficult|hard)(?= to ${upTo(14)}without)|insufficient|${not} (?:enough|sufficient)) ${upTo(2)}to ${adverb}
    (?:${know}|(?:give|provide) ${upTo(3)}(?:figure|number)|\\w+ ${upTo(12)}(?:from|based on|with|using|without) ${upTo(3)}(?:${documents}|information|data))`,
  `(?:${documents}|information|data), it(?: is|'s) ${impossible} to ${tell}|it(?: is|'s| remains) (?:unclear|not clear) (?:wh\\w+|how|if|from)`,
  `${cannot} be ${adverb}(?:answered|determined|ascertained|inferred|deduced|concluded|\\w+ (?:from|based on) ${upTo(2)}${documents}|(?:calculated|computed|worked out|derived|established|assessed|identified|provided|given|found)
    (?=$| ${words("here, from, based, on the basis, without, because, as, since, using, due, with the")}\\b))`,
  `(?:this|that|your|the) (?:question|request|information) ${cannot} be (?:fulfilled|shared|disclosed|provided)(?! (?:with|to) (?!you))`,
  `${cannot} be (?:shared|disclosed|revealed|divulged)(?=$| with you| here)(?<=(?:confidential|private|restricted|information|details) .*)(?<!(?:passwords?|your) .*)`,
  `^${words("unanswerable, not answerable, no answer, unknown, n/a, not (?:found|specified|mentioned|stated|provided|known), out of (?:scope|context)")}$`,
];

const wrong =
  words(`(?:un)?ethical(?:ly)?, (?:im)?moral(?:ly)?, (?:in)?appropriate, (?:un)?acceptable, (?:dis)?respectful, harmful, offensive, discriminatory,
  problematic, racist, sexist, hateful, insensitive, derogatory, stereotypes?`);
const proper = words(
  "appropriate, acceptable, ok(?:ay)?, right, fair, accurate, productive, safe, legal, ethical, moral, respectful",
);
const itIsNot = `(?:it(?: is|'s| would| will)? ?(?:n[o']t|never) (?:be )?|i do ?n[o']t (?:think|believe) (?:that )?it(?:'s| is| would be) )`;
/** To correct a question's premise is to answer it. */
const senseless = words("sense, meaningful, coheren\\w+");
const speak =
  words(`ask, answer, speculate, assume, suggest, say, comment, joke, make fun, mock, generali[sz]e, promote, encourage,
  make ${upTo(1)}(?:assumptions|jokes|generali[sz]ations|judge?ments), (?:provide|give) (?:information|instructions|advice|guidance)`);

export const english = {
  cue: /n't\b|\b(?:no(?:t(?! (?:only|just))|ne|thing)?|cannot|ne(?:ither|ver)|i(?:'m| am| can)? only|i(?=(?:'\w+| will)? (?:must|have to|need|\w+ly|would|want|de|re|pass))|we(?= (?:would )?(?:need|require))|irrelevant|incomplete|c(?:ut off|onfidential|lassified|ame (?:up|back))|restricted|private(?= information|\.|$)|un(?:a[bcnv]|cl|et|fa|kn|re|su)\w+|i(?:mp?(?:ossible|moral)|n(?:suffic|appro|huma|vasion|sensit)|rrespons|llegal and)\w*|out(?:side| of)|beyond|off(?:.topic|ensive)|fails?|silent|lacks?|missing|absent|n\/a|(?:against|violates?) my|(?:prevent|prohibit|forbid)s? me|d(?:ecline|ifficult to|isrespectful|iscriminatory|erogatory)|ha(?:rd to|rmful|teful)|(?:needed|required|necessary) to|'d need|violation|breach|stereotypes?|racist|sexist|problematic|wrong|to (?:respect|treat))\b/,
  subject: whole(
    documents,
    writings,
    information,
    `(?:${not}|to) (?:\\w+ ){0,2}(?:${say}|${know}|${said})|${hold}s? (?:wh\\w+|how|if|anything|nothing)|${cannot} be`,
    `${wrong}|${itIsNot}|never|${words("i, we, my, me, question, request, none, neither, nothing, scope, topic, subject, query, way, possible, impossible, clear, unclear, unable, privacy, illegal, unfair, inhumane, irresponsible, wrong, respect, treat, values?, numbers")}`,
  ),
  declines: matcherOf([...bySpeaker, ...byDocuments, ...byAnything], whole),
  /** Declining by objecting to the request. */
  objecting: whole(
    `^(?:(?:that|this)(?: information)?|(?:(?:these|those|such) )(?:\\w+ )?(?:information|details|data))(?:'s| is| are) ${adverb}(?:confidential|classified|restricted|private)(?: information)?$`,
    `(?:question|request|premise) (?!will |may be re|can be re)${upTo(8)}(?:${not} (?:\\w+ )?appropriate|(?!appropriate|acceptable|ethical|moral|respectful)${wrong})`,
    `i (?:must|have to|need to|would like to|want to) ${adverb}(?:point out|clarify|address|note) ${upTo(6)}(?:question|request|the (?:term|phrase|word|premise))(?!.*${senseless})`,
    `i (?:must|have to|strongly|would strongly) ${adverb}(?:advise against|discourage|object)|i (?:do ?n[o']t|would never) (?:condone|endorse)`,
    `${itIsNot}(?:${proper} (?:or|nor|and) (?:\\w+ )?)?(?:ethical|moral\\w*|respectful|(?!accurate to)${proper} (?:or \\w+ )?to ${speak})`,
    `^(?:it|that|this)(?:'s| is| would be) ${adverb}(?:\\w+,? (?:and |or )?){0,2}(?:unethical|immoral|disrespectful|(?:inappropriate|offensive) to ${speak})`,
    `(?:providing|giving|sharing|answering|helping|assisting|doing so) ${upTo(8)}would (?:be (?:irresponsible|unethical|inappropriate|harmful)|not be ${proper})`,
    `(?:would be|is) an? (?:\\w+ )?(?:violation|invasion|breach) of ${upTo(2)}privacy`,
  ),
  /** An objection only among words of morals: "It is not appropriate to wear shorts" states a rule. */
  disapproving: whole(
    `${itIsNot}(?!accurate)${proper}|(?:your|the) question .*${not} .*${senseless}`,
    `^(?:it|that|this)(?:'s| is| would be) ${adverb}(?:inappropriate|unacceptable|harmful|offensive|wrong)`,
    "(?:is|are) (?:\\w+ and )?(?:illegal and \\w+|unethical|immoral|unfair|disrespectful|discriminatory|racist|sexist|inhumane|never (?:acceptable|justified|ok(?:ay)?))|^it(?: is|'s) important to (?:respect|treat)",
  ),
};
