import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Longer than a double click, and than a held key waits before it repeats. Nobody reads an answer in less. */
const settleMs = 700;

export interface Settling {
  readonly settled: boolean;
  /** Whether a press counts. One that comes too early starts the wait again, so that no burst of them gets through. */
  admit(): boolean;
}

/** Tells a press that is meant for what the page shows now from one that was meant for what it showed before. */
export function useSettling(shown: string): Settling {
  const [settledOn, setSettledOn] = useState<string>();
  const timer = useRef<number | undefined>(undefined);

  function wait(): void {
    setSettledOn(undefined);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => setSettledOn(shown), settleMs);
  }

  useLayoutEffect(() => {
    wait();
    return () => clearTimeout(timer.current);
  }, [shown]);

  const settled = settledOn === shown;
  return {
    settled,
    admit(): boolean {
      if (!settled) wait();
      return settled;
    },
  };
}
