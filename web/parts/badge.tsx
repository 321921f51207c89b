import type { ComponentChildren, JSX } from "preact";
import { capitalised } from "../format.ts";
import { Icon, type IconName } from "./icon.tsx";

type Tone = "good" | "bad" | "doubt" | "plain" | "busy";

/** Each state has a shape and a word, so that none rests on colour alone. */
const stateStyles = {
  passed: ["good", "check"],
  failed: ["bad", "cross"],
  inconclusive: ["doubt", "question"],
  finished: ["plain", "dot"],
  known: ["plain", "cross"],
  error: ["doubt", "alert"],
  unstable: ["doubt", "wave"],
  running: ["busy", "spin"],
  unfinished: ["plain", "pause"],
  pending: ["plain", "clock"],
  scored: ["plain", "dot"],
  skipped: ["plain", "dash"],
  regressed: ["bad", "down"],
  fixed: ["good", "up"],
} as const satisfies Record<string, readonly [Tone, IconName]>;

export type State = keyof typeof stateStyles;

export function Badge({ state, children }: { state: State; children?: ComponentChildren }): JSX.Element {
  const [tone, icon] = stateStyles[state];
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {children ?? capitalised(state)}
    </span>
  );
}

/** A state's shape alone, where there is no room for its word. */
export function StateIcon({ state }: { state: State }): JSX.Element {
  const [tone, icon] = stateStyles[state];
  return (
    <span class={`sign ${tone}`} role="img" aria-label={state} title={capitalised(state)}>
      <Icon name={icon} />
    </span>
  );
}
