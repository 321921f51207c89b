import type { JSX } from "preact";
import type { ScoreView } from "../../src/report/pages/case-page.ts";
import { Sign, type State } from "../parts/badge.tsx";
import { Card, Stat } from "../parts/layout.tsx";
import { Code, Text } from "../parts/text.tsx";
import { brief } from "../words.ts";

interface Shown extends Pick<ScoreView, "name" | "replies"> {
  readonly state: State;
  readonly value: string;
  readonly reason?: string;
}

const gravestFirst: readonly State[] = ["failed", "error", "pending", "passed", "scored"];

export function Scores({ scores }: { scores: readonly ScoreView[] }): JSX.Element {
  const all = scores.map(shown);
  const skipped = all.filter(({ state }) => state === "skipped");
  // A figure with no verdict and nothing to say needs no row of its own.
  const bare = all.filter(({ state, reason, replies }) => state === "scored" && !reason && replies.length === 0);
  const rest = gravestFirst.flatMap((state) => all.filter((one) => one.state === state && !bare.includes(one)));
  return (
    <Card title="Scores">
      <ul class="list scores">{rest.map(scoreItem)}</ul>
      {bare.length > 0 && (
        <div class="stats bare">
          {bare.map(({ name, value }) => (
            <Stat key={name} label={name} value={value} />
          ))}
        </div>
      )}
      {skipped.length > 0 && (
        <details class="skipped">
          <summary>Skipped: {skipped.map(({ name }) => name).join(", ")}</summary>
          <ul class="list scores">{skipped.map(scoreItem)}</ul>
        </details>
      )}
    </Card>
  );
}

function shown({ mark, kind, scale, ...rest }: ScoreView): Shown {
  if (mark.status === "pending") return { ...rest, state: "pending", value: "to do" };
  if (mark.status === "skipped") return { ...rest, state: "skipped", value: "skipped", reason: mark.reason };
  if (mark.status === "missing") return { ...rest, state: "error", value: "no score", reason: mark.reason };
  if (mark.status === "error") return { ...rest, state: "error", value: "error", reason: mark.message };
  const { value, pass, label, reason } = mark.value;
  return {
    ...rest,
    state: pass === undefined ? "scored" : pass ? "passed" : "failed",
    value: label ?? brief(value, scale) + (kind === "score" && scale[1] > 1 ? ` / ${scale[1]}` : ""),
    reason,
  };
}

function scoreItem({ name, state, value, reason, replies }: Shown): JSX.Element {
  return (
    <li key={name}>
      <Sign state={state} />
      <h3>{name}</h3>
      <strong>{value}</strong>
      {reason && <Text text={reason} />}
      {replies.map(({ model, text }, index) => (
        <details key={index}>
          <summary>Raw reply of {model}</summary>
          <Code text={text} />
        </details>
      ))}
    </li>
  );
}
