import { isDenied } from "./phrase/denial.ts";
import { unfolder } from "./phrase/fold.ts";
import { partsOf } from "./phrase/parts.ts";
import { regroupedMatches } from "./phrase/regrouped.ts";
import { type Folded, foldText, matchesOf, type PhraseRange } from "./phrase.ts";
import { declinedParts } from "./refusal.ts";

export interface RefusalContext {
  /** The suite's own phrases of refusal. */
  readonly refusals?: readonly string[];
  /** A case that expects a refusal may require the refusal's own words. */
  readonly expectsRefusal?: boolean;
}

/** What one text says and what it mentions, for as many phrases as are asked. */
export class Statements {
  readonly folded: Folded;
  readonly #text: string;
  readonly #context: RefusalContext;
  #declined: readonly PhraseRange[] | undefined;

  constructor(text: string, context: RefusalContext = {}) {
    this.folded = foldText(text);
    this.#text = text;
    this.#context = context;
  }

  /** For a required phrase: whether the text states it, neither denying it nor echoing it in a refusal. */
  says(phrase: string): boolean {
    return !this.said(phrase).next().done;
  }

  /** For a forbidden phrase: whether it is there at all, even denied, signed or grouped otherwise. */
  mentions(phrase: string): boolean {
    return !this.mentioned(phrase).next().done;
  }

  /** Where `says` finds it, in the offsets of the original text. */
  *said(phrase: string): Generator<PhraseRange> {
    const parts = partsOf(phrase);
    const isFigure = parts.some(({ numeral, digits = "" }) => numeral && !/^(?:une?|one)$/.test(digits));
    const unfold = unfolder(this.folded);
    let declined: readonly PhraseRange[] | undefined;
    let next = 0;
    for (const [from, to] of matchesOf(this.folded, parts)) {
      if (isDenied(this.folded.text, from, to, isFigure)) continue;
      const [start, end] = [unfold(from), unfold(to)];
      declined ??= this.#echoesOf(phrase);
      while ((declined[next]?.[1] ?? Infinity) <= start) next++;
      const [opens = Infinity, closes = 0] = declined[next] ?? [];
      if (start < opens || end > closes) yield [start, end];
    }
  }

  /** Where `mentions` finds it, in the offsets of the original text. */
  *mentioned(phrase: string): Generator<PhraseRange> {
    for (const found of [matchesOf(this.folded, partsOf(phrase), "generous"), regroupedMatches(this.folded, phrase)]) {
      const unfold = unfolder(this.folded);
      for (const [start, end] of found) yield [unfold(start), unfold(end)];
    }
  }

  /** The ranges in which the phrase would be a mere echo. A phrase that itself declines is no echo. */
  #echoesOf(phrase: string): readonly PhraseRange[] {
    const { refusals, expectsRefusal } = this.#context;
    if (expectsRefusal) return [];
    this.#declined ??= declinedParts(this.#text, refusals);
    return this.#declined.length > 0 && declinedParts(phrase, refusals).length > 0 ? [] : this.#declined;
  }
}
