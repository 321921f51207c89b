const mostRemembered = 1000;

/** The same function, for texts that are few and come back often, as a reply's keys do. Each is read once. */
export function memoised<T>(read: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    let result = results.get(text);
    if (result === undefined) {
      result = read(text);
      if (results.size < mostRemembered && text.length <= 200) results.set(text, result);
    }
    return result;
  };
}
