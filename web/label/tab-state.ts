import { useState } from "preact/hooks";

/** For a browser that refuses storage. */
const unstored = new Map<string, unknown>();

/**
 * State that belongs to this tab, and outlives a reload or a visit to another page. With `inherited`, a new tab starts
 * from what was last set in any.
 */
export function useTabState<T>(key: string, { inherited = false } = {}): [T | undefined, (value?: T) => void] {
  const [value, setValue] = useState(() => read<T>(key, inherited));
  function set(next?: T): void {
    setValue(next);
    try {
      for (const storage of inherited ? [sessionStorage, localStorage] : [sessionStorage]) {
        if (next === undefined) storage.removeItem(key);
        else storage.setItem(key, JSON.stringify(next));
      }
    } catch {
      unstored.set(key, next);
    }
  }
  return [value, set];
}

function read<T>(key: string, inherited: boolean): T | undefined {
  if (unstored.has(key)) return unstored.get(key) as T | undefined;
  try {
    const text = sessionStorage.getItem(key) ?? (inherited ? localStorage.getItem(key) : null);
    if (text === null) return undefined;
    // From here on, what another tab sets leaves this one alone.
    sessionStorage.setItem(key, text);
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
