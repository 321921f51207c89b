/** An argument, quoted for the shell if it needs to be. */
export function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:=,@+-]+$/u.test(word)) return word;
  return process.platform === "win32" ? `"${word.replaceAll('"', '""')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A `bareme` command to copy into a shell, with the flags that have a value. */
export function commandLine(
  words: readonly string[],
  flags: Readonly<Record<string, string | number | undefined>> = {},
): string {
  const given = Object.entries(flags).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
  return ["bareme", ...words, ...given].map(quoted).join(" ");
}
