import type { JSX } from "preact";
import type { ScoreView } from "../../src/report/pages/case-page.ts";
import { Sign, type State } from "../parts/badge.tsx";
import { Card } from "../parts/layout.tsx";
import { Code, Text } from "../parts/text.tsx";
import { brief } from "../words.ts";

export function Scores({ scores }: { scores: readonly ScoreView[] }): JSX.Element {
  const skipped = scores.filter(({ mark }) => mark.status === "skipped");
  return (
    <Card title="Scores">
      <ul class="list scores">{scores.filter((score) => !skipped.includes(score)).map(scoreItem)}</ul>
      {skipped.length > 0 && (
        <details class="skipped">
          <summary>Skipped: {skipped.map(({ name }) => name).join(", ")}</summary>
          <ul class="list scores">{skipped.map(scoreItem)}</ul>
        </details>
      )}
    </Card>
  );
}

function describe({ mark, kind, scale }: ScoreView): { state: State; value: string; reason?: string } {
  if (mark.status === "pending") return { state: "pending", value: "to do" };
  if (mark.status === "skipped") return { state: "skipped", value: "skipped", reason: mark.reason };
  if (mark.status === "error") return { state: "error", value: "error", reason: mark.message };
  const { value, pass, label, reason } = mark.value;
  const shown = brief(value, scale);
  return {
    state: pass === undefined ? "scored" : pass ? "passed" : "failed",
    value: label ?? (kind === "score" && scale[1] > 1 ? `${shown} / ${scale[1]}` : shown),
    reason,
  };
}

function scoreItem(score: ScoreView): JSX.Element {
  const { state, value, reason } = describe(score);
  return (
    <li key={score.name}>
      <Sign state={state} />
      <h3>{score.name}</h3>
      <strong>{value}</strong>
      {reason && <Text text={reason} />}
      {score.replies.map(({ model, text }, index) => (
        <details key={index}>
          <summary>Raw reply of {model}</summary>
          <Code text={text} />
        </details>
      ))}
    </li>
  );
}
