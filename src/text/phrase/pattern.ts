/** Runs a sticky or global pattern from an offset. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** A text shorter than this is a phrase or a question, and is quickly read again. */
const shortestKept = 200;

/** The same function, which keeps its result for the last long text. Several checks read one answer in turn. */
export function keepingLast<T>(read: (text: string) => T): (text: string) => T {
  let last: { readonly text: string; readonly result: T } | undefined;
  return (text) => {
    if (text.length < shortestKept) return read(text);
    if (last?.text !== text) last = { text, result: read(text) };
    return last.result;
  };
}
