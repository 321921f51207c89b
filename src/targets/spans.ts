import * as z from "zod";
import { isList, isObject, type Json, textOf } from "../core/json.ts";
import type { Span, StepContext } from "../core/step.ts";
import { snapshot } from "../core/trace.ts";

/** A badly formed detail of a trace is left out: it must not cost the answer that it came with. */
const lenient = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);

const amount = z.number().nonnegative();
const details = z.lazy(() =>
  z.object({
    name: z.string().catch("unnamed"),
    kind: lenient(z.enum(["model", "http", "function"])),
    start: lenient(amount),
    seconds: amount.catch(0),
    model: lenient(z.string()),
    usage: lenient(z.object({ inputTokens: amount, outputTokens: amount, cost: amount.nullable().default(null) })),
  }),
);

/** Keeps the `spans` that came with a reply. `began` is when the target was asked, in milliseconds since 1970. */
export function recordSpans(reply: Json | undefined, began: number, step: StepContext): void {
  if (isObject(reply)) for (const span of spansOf(reply.spans, began)) step.record(span);
}

/** A span without a `start` begins where the one before it ended. */
function spansOf(value: Json | undefined, began: number): Span[] {
  let next = began;
  return (isList(value) ? value : []).filter(isObject).map((given) => {
    const { start: stated, kind, ...rest } = details.parse(given);
    const start = stated === undefined ? next : inMilliseconds(stated);
    const attributes = snapshot(given.attributes);
    next = start + rest.seconds * 1000;
    return {
      ...rest,
      kind: kind ?? (rest.model ? "model" : "function"),
      start,
      ...(given.input !== undefined && { input: snapshot(given.input) }),
      ...(given.output !== undefined && { output: snapshot(given.output) }),
      ...(given.error ? { error: textOf(snapshot(given.error)) } : {}),
      ...(isObject(attributes) && { attributes }),
      children: spansOf(given.children, start),
    };
  });
}

/** Most languages count the time in seconds, and 10^11 milliseconds is a day in 1973. */
function inMilliseconds(time: number): number {
  return time < 1e11 ? time * 1000 : time;
}
