import type { Gate } from "../core/gate.ts";
import { withTexts } from "../core/secrets/texts.ts";

/** A baseline keeps only the start of a case's hash. */
const shortest = 12;

/** Today's hashes of the cases and scorers that version 0.1 knew by others, since it hid other things in them. */
export class FormerHashes {
  readonly #today = new Map<string, string>();

  add(former: string | undefined, today: string): void {
    if (former !== undefined) this.#today.set(former.slice(0, shortest), today);
  }

  /** The gates, with their baselines as if they had been written today. */
  update(gates: readonly Gate[]): readonly Gate[] {
    if (this.#today.size === 0) return gates;
    const current = (text: string): string => this.#today.get(text.slice(0, shortest))?.slice(0, text.length) ?? text;
    return gates.map((gate) => ("content" in gate ? { ...gate, content: withTexts(gate.content, current) } : gate));
  }
}
