import { AsyncLocalStorage } from "node:async_hooks";
import { messageOf } from "./errors.ts";
import type { Json } from "./json.ts";
import type { Span } from "./step.ts";

type Recorder = (span: Span) => void;

/** A user's code may load another copy of this library than the command's, so both find the storage by this key. */
const shared = globalThis as { [key: symbol]: AsyncLocalStorage<Recorder> | undefined };
const key = Symbol.for("bareme.trace");

/** Runs `work` so that each outermost traced call within it reaches `record`. */
export function tracing<T>(record: Recorder, work: () => T): T {
  shared[key] ??= new AsyncLocalStorage();
  return shared[key].run(record, work);
}

/** Wraps a function so that, during a run, each call becomes a span of its step. Outside a run it only calls it. */
export function traced<F extends (...args: never[]) => unknown>(fn: F): F;
export function traced<F extends (...args: never[]) => unknown>(name: string, fn: F): F;
export function traced(...given: [Traceable] | [string, Traceable]): Traceable {
  const [name, fn] = given.length === 2 ? given : [given[0].name || "anonymous", given[0]];
  function wrapper(this: unknown, ...args: never[]): unknown {
    const record = shared[key]?.getStore();
    const call = (): unknown => fn.apply(this, args);
    return record ? measure(name, args, call, record) : call();
  }
  return Object.defineProperties(wrapper, { name: { value: fn.name }, length: { value: fn.length } });
}

type Traceable = (...args: never[]) => unknown;

function measure(name: string, args: readonly unknown[], call: () => unknown, record: Recorder): unknown {
  const input = snapshot(args.length === 1 ? args[0] : args);
  const children: Span[] = [];
  const began = performance.now();
  const end = (outcome: Pick<Span, "output" | "error">): void => {
    const seconds = (performance.now() - began) / 1000;
    children.sort((a, b) => a.start - b.start);
    record({ name, kind: "function", start: performance.timeOrigin + began, seconds, input, ...outcome, children });
  };
  const succeed = (output: unknown): unknown => {
    end({ output: snapshot(output) });
    return output;
  };
  const fail = (error: unknown): never => {
    end({ error: messageOf(error) });
    throw error;
  };
  try {
    const result = tracing((child) => children.push(child), call);
    return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}

const limits = { characters: 20_000, items: 100, depth: 8 };

/** A copy of any value as JSON of bounded size, with "…" where something was left out. It never throws. */
export function snapshot(root: unknown): Json {
  let room = limits.characters;

  function text(whole: string): string {
    const kept = whole.length > room ? `${whole.slice(0, Math.max(room, 0))}…` : whole;
    room -= kept.length;
    return kept;
  }

  function copy(value: unknown, parents: readonly object[]): Json {
    room -= 4;
    if (value === undefined || value === null) return null;
    if (typeof value === "boolean" || Number.isFinite(value)) return value as Json;
    if (typeof value === "function") return `[function ${value.name}]`;
    if (typeof value !== "object" || value instanceof Error) return text(String(value));
    if (parents.includes(value) || parents.length >= limits.depth) return "…";
    if (ArrayBuffer.isView(value)) return `[${value.byteLength} bytes]`;
    const inside = (item: unknown): Json => copy(item, [...parents, value]);
    if ("toJSON" in value && typeof value.toJSON === "function") return inside(value.toJSON());
    if (Array.isArray(value) || value instanceof Set) return some(value, inside, "…");
    const entries = value instanceof Map ? value : Object.entries(value);
    return Object.fromEntries(some(entries, ([name, item]) => [text(String(name)), inside(item)], ["…", "…"]));
  }

  function some<T, U>(items: Iterable<T>, convert: (item: T) => U, cut: U): U[] {
    const kept: U[] = [];
    for (const item of items) {
      if (room <= 0 || kept.length >= limits.items) return [...kept, cut];
      kept.push(convert(item));
    }
    return kept;
  }

  try {
    return copy(root, []);
  } catch (error) {
    return `[unreadable: ${messageOf(error)}]`;
  }
}
