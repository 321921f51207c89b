/** A word as a shell must be given it. */
export function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:=,@+-]+$/u.test(word)) return word;
  return process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
