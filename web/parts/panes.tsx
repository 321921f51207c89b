import type { ComponentChildren, JSX } from "preact";
import type { TextSegment } from "../../src/report/pages/segments.ts";
import { Badge } from "./badge.tsx";
import { Text } from "./text.tsx";

export function Pane({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface ExpectedProps {
  readonly reference?: string | readonly TextSegment[];
  readonly criterion?: string;
  readonly expect_refusal?: boolean;
  readonly children: ComponentChildren;
}

export function Expected({ reference, criterion, expect_refusal, children }: ExpectedProps): JSX.Element {
  return (
    <Pane title="Reference">
      {expect_refusal && <Badge state="scored">A refusal is expected</Badge>}
      {reference ? <Text text={reference} /> : !expect_refusal && <p class="quiet">None given</p>}
      {criterion && (
        <>
          <h3>Criterion</h3>
          <Text text={criterion} />
        </>
      )}
      {children}
    </Pane>
  );
}
