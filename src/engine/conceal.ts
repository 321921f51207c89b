import type { StepResult } from "../core/run.ts";
import { sealAnswer } from "../core/sealed.ts";
import { marksIn } from "../core/secrets/texts.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Span } from "../core/step.ts";

/** A span as it is stored. What was sent goes by the names of its variables, and what came back is only hidden. */
export function concealSpan(span: Span, secrets: Secrets): Span {
  const { name, input, attributes, children } = span;
  // Blanking the rest costs far less than leaving it out, which would change the object's shape.
  const reply = secrets.hide({ ...span, name: "", input: undefined, attributes: undefined, children: undefined });
  return Object.assign(reply as Span, secrets.byName({ name, input, attributes }), {
    children: children?.map((child) => concealSpan(child, secrets)),
  });
}

/** A step of another run, which may hold what that run did not know to be secret. */
export function concealAgain({ step, detail }: StepResult, secrets: Secrets): StepResult {
  const { error, scores } = step;
  const sealed = detail.answer && marksIn(detail.answer) === 0 ? sealAnswer(detail.answer, secrets) : undefined;
  return {
    step: { ...step, ...secrets.hide({ error, scores }) },
    detail: { ...detail, ...sealed, spans: detail.spans.map((span) => concealSpan(span, secrets)) },
  };
}
