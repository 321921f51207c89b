import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { escapeBidi } from "../format.ts";

/** A line to paste into a terminal. */
export function Command({ text }: { text: string }): JSX.Element {
  const line = useRef<HTMLPreElement>(null);
  const [outcome, setOutcome] = useState<"Copied" | "Selected">();

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // A report that is served without HTTPS, or in a frame, has no clipboard.
      if (line.current) getSelection()?.selectAllChildren(line.current);
      setOutcome("Selected");
    }
  }

  return (
    <div class="command">
      <pre ref={line}>{escapeBidi(text)}</pre>
      <button type="button" class="button" onClick={copy} onBlur={() => setOutcome(undefined)}>
        {outcome ?? "Copy"}
      </button>
    </div>
  );
}
