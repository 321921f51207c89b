import { lazily, words } from "./patterns.ts";

export interface Clause {
  /** Folded, with single spaces. */
  readonly text: string;
  /** The text without what it quotes or puts in brackets. */
  readonly own: string;
  readonly start: number;
  readonly end: number;
  /** What ends it: a stop, a colon, a comma, or a turn such as "but". */
  readonly ending: string;
  /** Whether it follows a turn, and so goes against what was said. */
  readonly turns: boolean;
  /** Whether it opens a line with a bullet or a number. */
  readonly listed: boolean;
  /** Whether it is a heading. */
  readonly heads: boolean;
}

const turn = `${words(`but(?! also), however, although, though, that said, that being said, nevertheless, nonetheless, anyway, (?:except|only) that,
  mais(?! aussi), cependant, toutefois, neanmoins, pourtant, en revanche, par contre, cela dit, ceci dit, cela etant, sauf que`)}\\b`;
const turnJa = "(?<=[すんたいだる])(?:が(?=[、,])|けれども?|けど|ものの)|(?<=[すん])が|ただし|しかし|ただ、|とはいえ";
/** What starts another statement after a comma, where a list or an apposition would not. */
const subject = `(?:(?:and|so|et|donc|alors) )?(?:${words(`i, you, she, he, it, they, there, here, please, je, vous, elles?, ils?, on, voici,
  veuillez, \\w+ez, thanks?, merci, sorry, desolee?, (?:about|around|roughly|environ) \\d+, probably, probablement,
  maybe, perhaps, possibly, (?:most )?likely, presumably, sans doute, peut-etre, surement, a priori, vraisemblablement`)}\\b|[cj]'|${words("the, her, his, their, your, le, la, les, son, sa, ses, votre")} (?:[^ ,.]+ ){1,4}(?:is|are|was|has|est|sont|a)\\b)`;
const concession = words("although, though, while, even if, meme si, bien qu[e']");

const quotation =
  /```[^`]*```|`[^`\n]{1,300}`|"[^"\n]{0,400}"|「[^」\n]{0,200}」|『[^』\n]{0,200}』|'(?<![a-z\d]')(?:[^'\n]|'(?=[a-z])){1,200}'(?![a-z])/;
const notOwn = new RegExp(`${quotation.source}|\\((?<!^.)[^()]{3,}\\)`, "g");
/** Emphasis, tags, and citations. */
const markup =
  /[*_\r]|<\/?[a-z]+ ?\/?>|\[(?<!^.)[^\]\n]{1,80}\](?!\()|【[^】\n]{1,80}】|^ *(?:sources?|出典) ?:.{0,200}/gm;
/** Quotes or a fence around the whole text, which is then no quotation. */
const wrapped = /^\s*(?:["「][^"「」]*["」]\.?|```[^`]*```)\s*$/;
const blank = (found: string): string => " ".repeat(found.length);

const boundary = lazily(
  [
    `(${quotation.source})`,
    "[.!?](?<!\\b(?:[a-z]|mrs?|ms|mme|dr|art|tel|ext|etc).)[.!?]*(?=[\\s\"')]|$|[^ -~])|[。\\n;]|:(?!\\d)|:(?<!\\d:)| - ",
    `(\\b${turn}|${turnJa})`,
    ` (?=(?:because|car|parce que?|and s?he|et (?:elle|il)|(?:and|so) i|et je)\\b)|\\((?=(?:s?he|it|elle|il|c'est)\\b)`,
    `,(?= +${subject})|,(?<=\\b${concession}[^,.]{0,200},)|、(?<=(?:ため|ので|から|ず|ません)、)`,
    // A figure is said even if the rest of its sentence declines.
    ",(?= (?:and|et) )(?<=\\d[^.,]{0,60},)|、(?<=\\d[^、。]{0,12}(?:で|であり|となり|あり)、)|,(?= (?:so|therefore|donc) )|$",
  ].join("|"),
  "g",
);

/** No clause is longer, which bounds the work on an answer that loops without a stop. */
const longestClause = 500;

/** The clauses of a folded text. An adverb within one, as in "I can, however, help", does not cut it. */
export function* clausesOf(source: string): Generator<Clause> {
  let [start, turns] = [0, false];
  const folded = (wrapped.test(source) ? source.replace(/["「」]|```\w*/g, blank) : source).replace(markup, blank);
  for (const { index: at, 0: found, 1: quoted, 2: turning } of boundariesOf(folded)) {
    // A quotation is not cut, and ends its clause only if it ends with a stop.
    if (quoted && !/[.!?]"$|```$/.test(found)) continue;
    const [index, ending] = quoted ? [at + found.length, ""] : [at, found];
    const isTurn = turning !== undefined;
    if (isTurn && isInterjected(folded, index, ending)) {
      turns = true;
      continue;
    }
    for (; start < index; start += longestClause) {
      const end = Math.min(index, start + longestClause);
      const whole = folded.slice(start, end);
      const opensLine = start === 0 || folded[start - 1] === "\n";
      // The number of an item is no figure.
      if (opensLine && /^[.)]/.test(ending) && /^ *\d\d?$/.test(whole)) continue;
      const text = whole
        .replace(interjected, " ")
        .replace(/\s{2,}|[\t\n]/g, " ")
        .replace(/^(?:[-#>•|,、) []|\d\))+|[,、| \]]+$/g, "");
      if (!/[\p{L}\d\0]/u.test(text)) continue;
      const listed = /\n *(?:[-•] |\d\d?[.)])/.test(folded.slice(Math.max(0, start - 4), start + 4));
      const heads = ending === "\n" && /^ *(?:#|\*\*[^*]+\*\* *$)/.test(source.slice(start, end));
      const own = text.replace(notOwn, " ").replace(/ {2,}/g, " ").replace(/"/g, "").trim();
      yield { text, own, start, end, ending, turns, listed, heads };
      turns = false;
    }
    start = index + ending.length;
    turns ||= isTurn;
  }
}

/** As `matchAll`, which would copy this long pattern for each sentence. */
function* boundariesOf(text: string): Generator<RegExpExecArray> {
  const pattern = boundary();
  for (let from = 0; from <= text.length; ) {
    pattern.lastIndex = from;
    const found = pattern.exec(text);
    if (!found) return;
    from = found.index + (found[0].length || 1);
    yield found;
  }
}

const interjected = /,? \b(?:however|nevertheless|cependant|toutefois|neanmoins|pourtant|en revanche|par contre)\b,? /g;

/** An adverb stands within a clause when an auxiliary or a pronoun's verb comes just before it. */
function isInterjected(folded: string, at: number, word: string): boolean {
  const before = folded.slice(Math.max(0, at - 24), at);
  return (
    !/^(?:but|mais|(?:al)?though)$/.test(word) &&
    /\b(?:can|could|may|would|do|am|is|are|(?:je|vous|ils?|elles?) (?:ne |vous )?\w+),? $/.test(before)
  );
}
