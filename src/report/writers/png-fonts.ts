import { Resvg, type ResvgRenderOptions } from "@resvg/resvg-js";
import { some } from "../../core/wording.ts";
import { packagePath } from "../../io/paths.ts";

type Fonts = NonNullable<ResvgRenderOptions["font"]>;

/** Left to choose, resvg takes the first font that has a character, which is often a serif. */
const eastAsianFamilies =
  "'Noto Sans CJK JP', 'Hiragino Sans', 'Yu Gothic', Meiryo, IPAexGothic, IPAGothic, 'Droid Sans Fallback', Inter";
const japanese = /[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}]/u;
const textElement = /<text\b([^>]*)>([^<]*)<\/text>/g;
/** No font has this character. */
const unassigned = "\u{50000}";

/** Chooses the fonts of a drawing: ours alone where they suffice, so that it comes out the same on every machine. */
export function typeset(svg: string, notify: (message: string) => void): { svg: string; font: Fonts } {
  const fontFiles = ["Regular", "SemiBold"].map((weight) => packagePath("assets", "fonts", `Inter-${weight}.otf`));
  const shipped = { fontFiles, defaultFontFamily: "Inter", loadSystemFonts: false };
  const beyond = missingFrom(shipped, [...new Set(svg.match(/[^\0-\xff\p{Z}\p{M}\p{Cf}]/gu))]);
  if (beyond.length === 0) return { svg, font: shipped };

  const font = { ...shipped, loadSystemFonts: true };
  const missing = missingFrom(font, beyond);
  if (missing.length > 0) {
    notify(`the plots lack ${some(missing)}, which no font here has: install one that does, such as Noto Sans`);
  }
  const withFamily = (element: string, attributes: string, text: string): string =>
    japanese.test(text)
      ? `<text${attributes}><tspan font-family="${eastAsianFamilies}">${text}</tspan></text>`
      : element;
  return { svg: svg.replace(textElement, withFamily), font };
}

/** The characters whose outline is that of a missing glyph. */
function missingFrom(font: Fonts, characters: readonly string[]): string[] {
  if (characters.length === 0) return [];
  const texts = [unassigned, ...characters].map(
    (character, index) => `<text id="c${index}" y="20">${character}</text>`,
  );
  const probe = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">${texts.join("")}</svg>`;
  const drawn = new Resvg(probe, { font, logLevel: "off" }).toString();
  const outlines = new Map(
    [...drawn.matchAll(/ id="c(\d+)".*? d="([^"]*)"/gs)].map(([, id, path]) => [Number(id), path]),
  );
  return characters.filter((_, index) => outlines.get(index + 1) === outlines.get(0));
}
