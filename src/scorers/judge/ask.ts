import type { JsonObject } from "../../core/json.ts";
import type { Model, ModelReply, ModelRequest } from "../../core/model.ts";
import { failed, type Outcome } from "../../core/outcome.ts";
import type { StepContext } from "../../core/step.ts";

/** What a judge is asked. It is one message from the user, which every chat template accepts. */
export interface Query {
  readonly text: string;
  readonly schema?: JsonObject;
  /** Added for the second try, since the same request at temperature 0 would get the same reply. */
  readonly reminder: string;
}

export function requestOf({ text, schema }: Query): ModelRequest {
  return { messages: [{ role: "user", content: text }], schema };
}

/** An unreadable reply is asked for again once, and is then an error that keeps it. */
export async function ask<T>(
  model: Model,
  query: Query,
  read: (reply: ModelReply) => Promise<Outcome<T>>,
  step: StepContext,
): Promise<Outcome<T>> {
  const first = await read(await model.generate(requestOf(query), step));
  if (first.status !== "error") return first;
  const reply = await model.generate(requestOf({ ...query, text: `${query.text}\n\n${query.reminder}` }), step);
  const second = await read(reply);
  if (second.status !== "error") return second;
  const raw = reply.text.trim() === "" ? "" : `. It replied: ${reply.text}`;
  return failed(`the judge was asked twice and gave no readable verdict: ${second.message}${raw}`);
}
