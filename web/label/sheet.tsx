import type { JSX } from "preact";
import type { BlindAnswer } from "../../src/features/calibrate/sample.ts";
import { Expected, Pane } from "../parts/panes.tsx";
import { Prose, Text } from "../parts/text.tsx";

export function Sheet({ answer }: { answer: BlindAnswer }): JSX.Element {
  return (
    <div class="card panes sheet">
      <Pane title="Question">
        <Text text={answer.input} />
      </Pane>
      <Expected {...answer}>
        {answer.retrieved && (
          <details>
            <summary>Retrieved passages</summary>
            <Text text={answer.retrieved} />
          </details>
        )}
      </Expected>
      <Pane title="Answer">
        <Prose text={[{ text: answer.answer }]} />
      </Pane>
    </div>
  );
}
