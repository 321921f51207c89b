import type { StepResult } from "../core/run.ts";
import { sealAnswer } from "../core/sealed.ts";
import { marksIn } from "../core/secrets/texts.ts";
import type { Secrets } from "../core/secrets.ts";
import type { Span } from "../core/step.ts";

/** A span as it is stored. What was sent goes by the names of its variables, and what came back is only hidden. */
export function concealSpan(span: Span, secrets: Secrets): Span {
  const { name, input, attributes, children } = span;
  const sent = { name, input, attributes };
  let stored = span;
  // Most spans hold no secret, and are not copied.
  for (const key of Object.keys(span) as (keyof Span)[]) {
    if (key in sent || key === "children") continue;
    const value = secrets.hide(span[key]);
    if (!Object.is(value, span[key])) stored = { ...stored, [key]: value };
  }
  const named = secrets.byName(sent);
  if (named !== sent) stored = { ...stored, ...named };
  return children ? { ...stored, children: children.map((child) => concealSpan(child, secrets)) } : stored;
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
