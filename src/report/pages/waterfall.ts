import type { Entry, RunReader, StoredStep } from "../../core/run.ts";
import { latestStep } from "../../core/run.ts";
import type { Span } from "../../core/step.ts";

/** A step, or a span within one, placed on its attempt's time line. */
export interface Bar extends Omit<Span, "kind" | "start" | "seconds" | "children"> {
  readonly kind: Span["kind"] | "target" | "scorer";
  /** 0 for a step. */
  readonly depth: number;
  /** Seconds from the start of the first step. */
  readonly offset: number;
  /** Null for a step that was not timed. */
  readonly seconds: number | null;
  readonly note?: "earlier try" | "reused";
}

export interface Waterfall {
  readonly seconds: number;
  readonly bars: readonly Bar[];
}

/** Every step of one repeat, with its spans. Idle time between steps, such as the days before a resume, is cut out. */
export function waterfallOf(run: RunReader, entry: Entry, repeat: number): Waterfall {
  const { target, scorers } = run.info.plan;
  const steps = entry.steps.flatMap((step) => {
    const part = [target, ...scorers].find(({ hash }) => hash === step.part);
    return part && step.repeat === repeat ? [{ step, part, ...run.detail(step) }] : [];
  });
  const bars: Bar[] = [];
  let end = 0;
  let origin: number | undefined;

  function place(bar: Bar): void {
    bars.push(bar);
    end = Math.max(end, bar.offset + (bar.seconds ?? 0));
  }

  function placeSpan({ start, children = [], ...span }: Span, depth: number, zero: number): void {
    place({ ...span, depth, offset: Math.max(0, start - zero) / 1000 });
    for (const child of children) placeSpan(child, depth + 1, zero);
  }

  for (const { step, part, start, spans } of steps) {
    // Only a step that began while others were under way keeps its distance from them.
    const overlaps = start !== undefined && origin !== undefined && start > origin && start < origin + end * 1000;
    if (start !== undefined && !overlaps) origin = start - end * 1000;
    place({
      name: part === target ? "answer" : part.name,
      kind: part === target ? "target" : "scorer",
      depth: 0,
      offset: start === undefined || origin === undefined ? end : (start - origin) / 1000,
      seconds: step.seconds,
      error: step.error,
      usage: step.usage,
      note: noteOn(step, latestStep(entry, part, repeat)),
    });
    for (const span of spans) placeSpan(span, 1, origin ?? span.start);
  }
  return { seconds: end, bars };
}

function noteOn(step: StoredStep, latest: StoredStep | undefined): Bar["note"] {
  if (step !== latest) return "earlier try";
  return step.reused ? "reused" : undefined;
}
