import { foldCharacters } from "../phrase/fold.ts";
import { matchAt } from "../phrase/pattern.ts";
import { bareAnswer } from "./bare.ts";
import { adverb, alternative, announcement, decoration, ownPart } from "./statement.ts";

export const letterOf = (index: number): string => String.fromCharCode(65 + index);

const bestOption = String.raw`\b(?:correct|right|best|closest) (?:option|choice) is\b|\b(?:bon choix|bonne option|option correcte) est\b|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with|opt for)\b|\bje choisi(?:s|rais)\b|\bj'opte(?:rais)? pour\b|(?:正しい|(?<!不)適切な)(?:選択肢|もの|の)は、?`;
const announced = new RegExp(
  String.raw`(?:${announcement}|${bestOption}|(?=\\boxed\{))${decoration}${adverb}(?:la |le |l')?(?:option|choice|letter|choix|lettre|reponse|proposition|選択肢)?${decoration}`,
  "gi",
);
/** A letter in brackets, a capital that is no word and no start of a formula, or a small letter that ends its line. */
const letter =
  /[([][*_]{0,2}([A-Za-z])[*_]{0,2}[)\]]|\(?(?![AI] (?!(?:is|because|since|as|and|or|est|car|et|ou)\b)[a-z\d])([A-Z])(?![A-Za-z\d+#^=]|'[a-z]|[_.-][A-Za-z\d{]| =)|([a-z])(?=\)|[*.]{0,3} *(?:\n|$))/y;
const secondLetter = new RegExp(
  String.raw`[)*_}$]{0,4}(?:${alternative}|,? (?:and|et) |, ?| ?[/&] ?|[、と])[(*_]{0,3}(?!I [a-z])[A-Z](?![A-Za-z\d']|\)? (?:is|are|est|sont)\b|は)`,
  "y",
);
const negated = /[)*_]{0,3}(?:では|じゃ)(?:な|ありません)/y;
/** "B is correct", with no announcement before it. */
const calledRight =
  /(?<![\w'])(?<!\b(?:if|si|whether|nor|ni|or|ou|and|et) (?:option |l'option )?\(?)([A-Z])[)*_]{0,3}(?: is (?:the )?(?:correct|right|best|answer)\b(?! (?:only|if))| est (?:la bonne reponse|correcte?)\b|が正(?:解|しい)|を選(?:びます|択します)(?!か))/g;

/** A letter that closes the text needs little to announce it. */
const closingLetter =
  /(?:\b(?<!(?:n't|not) think |pas que |\b(?:[Ii]f|[Ss]i) )(?:[Ii]t(?:'s| is)(?: option)?|(?:[Cc]'est|[Ii]l s'agit de)(?: la reponse| la proposition| l'option)?|[Tt]herefore,?|[Ss]o,?|[Dd]onc)|(?:^|\n)(?:A:|Option|Reponse|Choix)) [(*]{0,3}([A-Z])[)*.!]{0,4}\s*$/;

interface ChoiceStatement {
  readonly at: number;
  /** Absent when the statement offers several, or gives a letter another option's text. */
  readonly letter?: string;
}

/** The letter of the option that a text settles on. With `choices`, it may give the option's text instead. */
export function finalChoice(text: string, choices?: readonly string[]): string | undefined {
  const own = ownPart(foldCharacters(text).cased);
  const options = choices?.map((choice) => bareAnswer(choice).toLowerCase());
  const statements = [...announcedChoices(own, options)];
  const closing = closingLetter.exec(own);
  if (closing) statements.push({ at: closing.index, letter: closing[1] });
  const chosen = statements.length > 0 ? settled(own, statements) : unannounced(own, options);
  return chosen !== undefined && chosen < letterOf(choices?.length ?? 26) ? chosen : undefined;
}

function* announcedChoices(text: string, options?: readonly string[]): Generator<ChoiceStatement> {
  for (const { 0: words, index: at } of text.matchAll(announced)) {
    const from = at + words.length;
    const found = letterAt(text, from);
    const [line = ""] = text.slice(from, from + 400).split("\n", 1);
    // "Vitamin C" and "B cells" are options' texts before they are letters.
    const named = optionNamed(line, options) ?? optionNamed(line.split(/\. |。/, 1)[0] ?? "", options);
    if (named && (!found || bareAnswer(line).length > 1)) yield { at, letter: named };
    else if (found && !matchAt(negated, text, found.end)) {
      const label = optionNamed(line.slice(found.end - from).replace(/^[).:*_ ]{1,6}/, ""), options) ?? found.letter;
      yield { at, letter: matchAt(secondLetter, text, found.end) || label !== found.letter ? undefined : found.letter };
    }
  }
}

function letterAt(text: string, at: number): { letter: string; end: number } | undefined {
  const found = matchAt(letter, text, at);
  return found ? { letter: found.slice(1).join("").toUpperCase(), end: at + found[0].length } : undefined;
}

function optionNamed(text: string, options: readonly string[] = []): string | undefined {
  const bare = bareAnswer(text.replace(/です。?$/, "")).toLowerCase();
  const index = bare === "" ? -1 : options.indexOf(bare);
  return index >= 0 && index === options.lastIndexOf(bare) ? letterOf(index) : undefined;
}

/** The last word stands, as a model may correct itself. A list of answers is for several questions, ours being the first. */
function settled(text: string, statements: readonly ChoiceStatement[]): string | undefined {
  const closing = statements.slice(-3).map(({ at }) => at);
  const gaps = closing.slice(1).map((at, index) => text.slice(closing[index], at));
  const isList = gaps.length === 2 && gaps.every((gap) => nextItem.test(gap));
  return statements.at(isList ? 0 : -1)?.letter;
}

/** From one statement to the next of a list: a line, and no word of reasoning or of correction. */
const nextItem = /^[^\n]*\n\s*(?:\w\. .{0,200}\n\s*|\w\. )?The $/;

const labelled = /^[*_\s]{0,6}\(?([A-Z])(?:[).:]|\*\*| -)[*_]{0,2}(?: |$|(?=[^ -~]))/;

/** A letter or an option's text alone, the one line that opens with a letter, or the one option that is called right. */
function unannounced(text: string, options?: readonly string[]): string | undefined {
  const lines = text.split("\n").filter((line) => /\S/.test(line));
  const alone = (line = ""): string | undefined => /^([A-Za-z])(?:です)?$/.exec(bareAnswer(line))?.[1]?.toUpperCase();
  const whole = alone(text) ?? optionNamed(text, options);
  if (whole) return whole;
  const only = (letters: (string | undefined)[]): string | undefined => {
    const distinct = new Set(letters.filter(Boolean));
    return distinct.size === 1 ? [...distinct][0] : undefined;
  };
  const labels = lines.map((line) => alone(line) ?? labelled.exec(line)?.[1]);
  const hedges = new RegExp(String.raw`${alternative}\(?[A-Z]\b| \(?[A-Z][).] `).test(text.trim());
  const opening = (labels[0] ?? labels.at(-1)) && !hedges ? only(labels) : undefined;
  return (
    opening ??
    only(Array.from(text.matchAll(calledRight), ([, right]) => right)) ??
    closingOption(lines.at(-1) ?? "", options)
  );
}

const letterAndText =
  /(?:\bis|'s|\best|\bs'agit de|は、?)(?: option| la reponse| la proposition| l'option)? ?[(*]{0,3}([A-Z])[*]{0,2}(?:[),.:]| [:(-])(.{1,200})$/;
const doubt = /\b(?:not|if|whether|wrong|incorrect|false|pas|si|faux|fausse|mauvaise?)\b|n't|\?|誤|間違|不正解|ない/i;

/** A closing sentence that ends on a letter and that option's own text: "the capital is (B) Paris". */
function closingOption(line: string, options?: readonly string[]): string | undefined {
  const found = letterAndText.exec(line);
  if (!found || doubt.test(line) || /\([A-Z]\)/.test(line.slice(0, found.index))) return undefined;
  const [, chosen, label = ""] = found;
  return [label, label.replace(/\)\.?$/, "")].some((text) => optionNamed(text, options) === chosen)
    ? chosen
    : undefined;
}
