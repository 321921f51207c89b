/** Frequent words, each of which is rare in the other languages here. */
const commonWords = Object.entries({
  en: "the and of to is are for with that what which how must does who when within",
  fr: "le les du et est une pour dans sont au aux sur qui quel quelle quels quelles doit combien je",
  de: "der die das und ist nicht mit für von wird welche wie muss ein eine",
  es: "el los las y por para qué cuál cómo debe cuántos está",
  it: "di che della è per gli sono quale deve delle degli",
  pt: "não os uma são em ao pelo pela qual quais",
  nl: "het een van voor niet zijn wordt welke hoe moet",
}).map(([language, words]) => ({ language, words: new Set(words.split(" ")) }));

/** The code of a text's language, where it is plain. */
export function languageOf(text: string): string | undefined {
  const sample = text.slice(0, 5000).toLowerCase();
  const words = sample.match(/\p{sc=Latin}+/gu) ?? [];
  const [best, next] = [
    ...commonWords.map(({ language, words: common }) => {
      return { language, hits: words.filter((word) => common.has(word)).length };
    }),
    { language: "ja", hits: sample.match(/[ぁ-ん]+/g)?.length ?? 0 },
  ].sort((a, b) => b.hits - a.hits);
  return best && next && best.hits >= 2 && best.hits > 2 * next.hits ? best.language : undefined;
}

/** The language in which to ask about a document that is in `own`: another of the corpus, else English, else French. */
export function foreignTo(own: string | undefined, spoken: readonly (string | undefined)[]): string {
  return [...spoken, "en"].find((language) => language !== undefined && language !== own) ?? "fr";
}

export function nameOfLanguage(code: string | undefined): string {
  const name = code && new Intl.DisplayNames("en", { type: "language" }).of(code);
  return name ?? "the language of the passages";
}
