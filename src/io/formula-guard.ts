/** What a spreadsheet may take for a formula, behind any number of apostrophes so that the guard can be undone. */
const formula = /^'*(\s*[=+\-@＝＋－＠]|[\t\r])/;

export function looksLikeFormula(text: string): boolean {
  return formula.test(text);
}

/** An apostrophe before a CSV cell keeps a spreadsheet from computing it. */
export function guardFormula(text: string): string {
  return looksLikeFormula(text) ? `'${text}` : text;
}

/** The text that `guardFormula` was given. */
export function unguardFormula(cell: string): string {
  return cell.startsWith("'") && looksLikeFormula(cell) ? cell.slice(1) : cell;
}
