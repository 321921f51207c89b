import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * @typedef {{ filename: string, heading: string, text: string }} Passage
 * @typedef {Passage & { score: number, coverage: number }} Hit `coverage` is the share of the question that it matches.
 */

const stopWords = new Set(
  `ai au aux avec ce ces cette combien comment dans de des doit dois du elle en est et faire faut il ils je jusqu la le
  les leur ma me mes moi mon montant ne nous on ou par pas peut pour puis qu quand que quel quelle quelles quels qui quoi
  sa se ses son sont sous suis sur temps tu un une vous
  and are do does for from how in is it many much must of the to what when which who`.split(/\s+/),
);

/**
 * The words that carry meaning, without accents and cut to a rough stem.
 * @param {string} text
 */
function termsOf(text) {
  const words =
    text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  return words.filter((word) => !stopWords.has(word)).map((word) => word.replace(/(er|e*s?)$/, "").slice(0, 6) || word);
}

/**
 * Each line of a folder's Markdown and text files, under its document's title and its section's.
 * @param {string} folder
 * @returns {Passage[]}
 */
export function readPassages(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.(md|txt)$/i.test(name));
  return files.sort().flatMap((filename) => {
    /** @type {string[]} */
    const headings = [];
    return readFileSync(join(folder, filename), "utf8")
      .split(/\r?\n/)
      .flatMap((line) => {
        const [, marks, title = ""] = /^(#+)\s+(.*)/.exec(line) ?? [];
        if (marks) headings.splice(marks.length - 1, headings.length, title);
        return marks || !/\p{L}/u.test(line) ? [] : [{ filename, heading: headings.join(" > "), text: line.trim() }];
      });
  });
}

/**
 * Ranks passages by BM25.
 * @param {Passage[]} passages
 * @param {(passage: Passage) => string} read What is searched in each.
 * @returns {(question: string) => Hit[]}
 */
export function createSearch(passages, read) {
  const [k1, b] = [1.2, 0.5];
  const indexed = passages.map((passage) => ({ passage, terms: termsOf(read(passage)) }));
  const usualLength = indexed.reduce((sum, { terms }) => sum + terms.length, 0) / indexed.length;

  return (question) => {
    const asked = [...new Set(termsOf(question))].map((term) => {
      const holders = indexed.filter(({ terms }) => terms.includes(term)).length;
      return { term, rarity: Math.log(1 + (indexed.length - holders + 0.5) / (holders + 0.5)) };
    });
    const whole = asked.reduce((sum, { rarity }) => sum + rarity, 0);
    const hits = indexed.map(({ passage, terms }) => {
      const damping = k1 * (1 - b + (b * terms.length) / usualLength);
      const hit = { ...passage, score: 0, coverage: 0 };
      for (const { term, rarity } of asked) {
        const count = terms.filter((other) => other === term).length;
        hit.score += (rarity * count * (k1 + 1)) / (count + damping);
        if (count > 0) hit.coverage += rarity / whole;
      }
      return hit;
    });
    return hits
      .filter((hit) => hit.score > 0)
      .sort((one, other) => other.score - one.score)
      .slice(0, 5);
  };
}
