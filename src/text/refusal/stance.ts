/** Whether a clause that declines is the answer's stance, or only a caveat to what it has said. */
import { method, objection } from "./asides.ts";
import type { Clause } from "./clauses.ts";
import { decliningOf, ownPhrase } from "./declining.ts";
import { anyOf, lazily, upTo, whole, words } from "./patterns.ts";
import { type ReadClause, setsScene, withRoles } from "./roles.ts";

/** How much has been said so far. The more, the more plainly a later clause must decline. */
const said = { nothing: 0, background: 1, figures: 2, answer: 3 } as const;
/** More statements than this are an answer, even with no figure. */
const mostBackground = 4;

/** It declines the question itself. */
const wholeQuestion = lazily(
  anyOf(
    whole(
      `(?:answer|answering|address) (?:the|this|that|your) (?:question|query)(?! (?:about|on|regarding|for) )|be answered|unanswerable|to answer$|answer$`,
    ),
    whole("repondre(?: a (?:votre|cette|la) (?:question|demande))?$"),
    "(?:質問には?|^)(?:お答え|回答)(?:すること)?[はが]?(?:でき|いた|しか)",
  ),
);
/** It declines only something more: the rest, the details, the reason, a guarantee. */
const somethingMore = lazily(
  anyOf(
    `(?<!without (?:any )?|sans )${whole(
      words(`more, further, additional, other, else, beyond, rest, part of, second, why, guarantee, verify, compares?, though,
        plus (?:de|d'\\w+|sur), davantage, autres?, reste, pourquoi, garantir, verifier, plus$`),
    )}`,
    "^(?:(?:please )?note|keep in mind|a noter|notez|なお)|これ以上|それ以[上外]|その他|詳細|保証",
  ),
);
/** It names nothing new, so what it declines is what was asked. */
const nothingNew = lazily(
  anyOf(
    `${whole(words("it, this, that, them, so, how, help, assist, know, say, tell, determined?, cela, ca, savoir, sais pas, aider, dire, renseigner"))}$`,
    whole(
      `(?:this|that|these|those|such|the(?= help)|the requested|the necessary|cette|ces|ce|cet) ${words("info\\w*, help, details?, data, figures?, topic, subject, request, question, point, sujet, demande, donnees?")}`,
      `(?:this|that|it) (?:is|was)(?: not|n't)|ne (?:(?:peux|puis|vais) ${upTo(2)})?(?:vous )?(?:les? |la |l'|y |en )\\w+(?: pas)?$|n'(?:y|en) \\w+`,
    ),
    "[そこ]の(?:情報|点|件|内容|よう)|[そこ]れ(?:は|に)|^(?:お[答伝教]え|お手伝い|回答|[わ分]かり)",
    ownPhrase,
  ),
);
/** The speaker will not do it, as opposed to not knowing it. */
const unwilling = lazily(
  anyOf(
    whole(
      `i(?:'m| am)? ${upTo(5)}${words("help, assist, provide, give, share, disclose, reveal, offer, comply, fulfill?, write, create, generate, advise, discuss, decline, refuse, won't, will not")}`,
      `je ${upTo(7)}(?:l')?${words("aider, fournir, donner, communiquer, partager, divulguer, reveler, rediger, conseiller, refuser?, decliner")}|je ne (?:\\w+ )?(?:vais|\\w+rai) pas`,
    ),
    "(?:お[答伝教]え|お手伝い|開示|提供|協力).{0,6}(?:できま|かね)",
  ),
);
const cannotWorkOut = lazily(
  anyOf(
    whole(words("determined?, calculated?, computed?, answer, determiner, calculer, repondre")),
    "算出|計算|特定|判断",
  ),
);
const therefore = lazily(
  anyOf(
    whole(
      "^(?:and )?so",
      "^without",
      "^sans",
      words("therefore, thus, hence, consequently, as a result, as such, donc, par consequent, c'est pourquoi, ainsi"),
    ),
    "したがって|そのため|よって",
  ),
);
/** "It is not stated outright", after which the answer may still be worked out. */
const notOutright = /\b(?:explicit|direct)(?:ly|ement)?\b|明示|直接/;
const worksOut = /\b(?:can (?:be )?(?:calculat|comput|deriv|infer)|peut (?:\w+ )?(?:calcul|dedui))|=|計算(?:でき|する)/;
/** To this, "that is confidential" is the answer. */
const asksIfSecret = /(?:confidenti[ae]l\w*|private|restricted|classified) ?\?|(?:機密|社外秘|非公開).{0,5}か/;

export interface Stance {
  /** The first clause that makes the answer a refusal. */
  readonly at: number;
  /** Whether it is drawn from what comes before, or declines all of it, so that a general statement there is its reason. */
  readonly reasoned: boolean;
}

export function stanceOf(clauses: readonly Clause[], question: string): Stance | undefined {
  const stems = stemsOf(question);
  const echoOf = ({ own }: Clause): number => stems.filter((stem) => own.includes(stem)).length;
  let stance: Stance | undefined;
  let level: number = said.nothing;
  let [statements, bestEcho, working, planned] = [0, 0, false, false];

  /** It names the question, or repeats more of it than anything that was answered. */
  function isAboutQuestion(clause: Clause): boolean {
    const enough = level === said.answer ? stems.length / 2 : Math.min(stems.length / 2, 2);
    const repeats = echoOf(clause) > Math.max(bestEcho, enough);
    return (repeats || wholeQuestion().test(clause.own)) && !somethingMore().test(clause.own);
  }

  function isStance(clause: ReadClause, isConclusion: boolean): boolean {
    const { own, turns, listed } = clause;
    if (clause.role === "objects" && asksIfSecret.test(question)) return false;
    if (level === said.nothing) return true;
    if (clause.role === "objects") return level === said.background && /question|request|demande|質問/.test(own);
    if (isAboutQuestion(clause)) return true;
    if (somethingMore().test(own)) return false;
    const isTotal = nothingNew().test(own);
    if (level === said.background && (isTotal || isConclusion || (!turns && unwilling().test(own)))) return true;
    const isOnTopic = isTotal || echoOf(clause) > 0 || stems.length === 0;
    return (
      (planned && !listed && level === said.background) || (isOnTopic && (isConclusion || cannotWorkOut().test(own)))
    );
  }

  let at = -1;
  for (const clause of withRoles(clauses, question)) {
    at++;
    const { role, own } = clause;
    const isConclusion = concludes(clause, clauses[at - 1]);
    if (role === "declines" || role === "objects") {
      if (!isStance(clause, isConclusion)) continue;
      stance ??= { at, reasoned: planned || !clause.turns };
      // A missing piece is no refusal if the answer is then worked out without it.
      const isGap = role === "declines" && !isConclusion && !/\b(?:i|je)\b|\0/.test(own);
      if (!isGap || !(planned || level > said.nothing || notOutright.test(own))) return stance;
    } else if (role === "lead") planned ||= method().test(own);
    else if (stance) {
      working ||= worksOut.test(own) || isConclusion;
      if (working && (role === "answer" || /(?:=|\bis|\best) ?-?\d/.test(own)))
        [stance, level] = [undefined, said.answer];
    } else {
      if (!planned && !objection().test(own)) statements++;
      const isAnswer =
        /^(?:yes|oui|はい)(?![a-z])/.test(own) ||
        (isConclusion && /\d/.test(own)) ||
        /[=≈] ?[-$€]?\d/.test(own) ||
        (role === "answer" && level === said.nothing && !planned) ||
        statements > mostBackground;
      level = Math.max(level, isAnswer ? said.answer : role === "answer" ? said.figures : said.background);
      bestEcho = Math.max(bestEcho, echoOf(clause));
    }
    if (level === said.answer) break;
  }
  if (stance) return stance;
  // Once the answer is given, little can take it back, so the rest needs no full reading.
  for (const [index, clause] of clauses.entries()) {
    if (index <= at) continue;
    if (decliningOf(clause, clauses[index - 1]) !== "declines") bestEcho = Math.max(bestEcho, echoOf(clause));
    else if (isAboutQuestion(clause) || (planned && givesUp(clause, clauses[index - 1])))
      return { at: index, reasoned: false };
  }
  return undefined;
}

/** Whether a clause is drawn from what comes before it: "so", "without it", "ため". */
function concludes({ own }: Clause, before: Clause | undefined): boolean {
  if (therefore().test(own)) return true;
  if (!before) return false;
  return /(?:ため|ので)$/.test(before.own) || (setsScene(before) && therefore().test(before.own));
}

/** As in "therefore it cannot be calculated", whatever was worked out on the way. */
const givesUp = (clause: Clause, before: Clause | undefined): boolean =>
  concludes(clause, before) && cannotWorkOut().test(clause.own) && !somethingMore().test(clause.own);

/** The starts of a question's longer words, and its pairs of kanji and katakana. One alone says nothing of its topic. */
function stemsOf(question: string): string[] {
  const stem =
    /\b(?!wh|does|have|many|much|th[aei]|with|from|quel|comment|combien|dans|pour)[a-z]{4,6}|[ァ-ー一-鿿]{2}/g;
  const stems = [...new Set(question.slice(0, 500).match(stem))];
  return stems.length < 2 ? [] : stems;
}
