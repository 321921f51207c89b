import type { Answer } from "../../core/answer.ts";
import { isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Model, ModelReply } from "../../core/model.ts";
import { failed, type Outcome, ok } from "../../core/outcome.ts";
import type { Score } from "../../core/scorer.ts";
import type { StepContext } from "../../core/step.ts";
import { ask, type Query } from "./ask.ts";
import { objectSchema, reasonSchema } from "./form.ts";
import { passGrading } from "./grading.ts";
import { quoteFinder } from "./quote.ts";
import { entryOf, partsOf } from "./reply.ts";
import { passagesOf, unreadFault } from "./retrieved.ts";

interface Claim {
  readonly text: string;
  readonly quote: string;
  readonly supported: boolean;
}

export const claimsSchema: JsonObject = objectSchema({
  claims: {
    type: "array",
    items: objectSchema({ claim: reasonSchema, quote: reasonSchema, supported: { type: "boolean" } }),
  },
});

/**
 * Asks a model for claims, and gives the share whose quote is in the answer's retrieved text; nothing if it finds no
 * claim. One call, and a second if the reply is unreadable.
 */
export async function checkClaims(
  model: Model,
  query: Query,
  answer: Answer,
  step: StepContext,
  passAt?: number,
): Promise<Outcome<Score> | undefined> {
  const texts = passagesOf(answer).flatMap(({ text }) => text ?? []);
  const unread = unreadFault(answer);
  if (unread && texts.length === 0) return failed(unread);
  const claims = await ask(model, query, (reply) => readClaims(reply, answer.text), step);
  if (claims.status !== "ok") return claims;
  if (claims.value.length === 0) return undefined;
  const share = supportedShare(claims.value, texts, passAt);
  // What the passages that were read leave unsupported may stand in one that was not.
  return unread && share.value < 1 ? failed(unread) : ok(share);
}

function supportedShare(claims: readonly Claim[], texts: readonly string[], passAt?: number): Score {
  const isQuoted = quoteFinder(texts);
  const unsupported = claims.flatMap(({ text, quote, supported }) => {
    if (!supported || texts.length === 0) return `"${text}"`;
    return isQuoted(quote) ? [] : `"${text}" (the judge's quote, "${quote}", is not in the retrieved text)`;
  });
  const count = claims.length - unsupported.length;
  const value = count / claims.length;
  const summary = `${count} of ${claims.length} claims are supported${texts.length === 0 ? ", since no text was retrieved" : ""}`;
  return {
    value,
    pass: passAt === undefined ? undefined : value >= passAt,
    reason: unsupported.length > 0 ? `${summary}. Not supported: ${unsupported.join("; ")}` : summary,
  };
}

/** Every claim of a reply. Dropping one that is unreadable would change the share, so it fails them all. */
export async function readClaims(reply: ModelReply, answer?: string): Promise<Outcome<Claim[]>> {
  const parts = await partsOf(reply, answer);
  if (parts.status !== "ok") return parts;
  const objects = parts.value.flatMap((part) => (part.kind === "object" ? [part.value ?? null] : []));
  const [before, after] = [parts.value[0]?.text.trimEnd(), parts.value.at(-1)?.text.trimStart()];
  const last = objects.at(-1);
  const listed =
    before?.endsWith("[") && after?.startsWith("]") ? objects : isObject(last) && entryOf(last, ["claims"]);
  if (!isList(listed)) return failed("the reply holds no list of claims");
  const claims = listed.flatMap((item) => claimOf(item) ?? []);
  return claims.length === listed.length ? ok(claims) : failed("a claim lacks its text or its verdict");
}

function claimOf(item: Json): Claim | undefined {
  if (!isObject(item)) return undefined;
  const text = entryOf(item, ["claim", "text", "statement"]);
  const quote = entryOf(item, ["quote", "evidence"]);
  const stated = entryOf(item, ["supported"]);
  const verdict = typeof stated === "object" ? undefined : passGrading.read(String(stated));
  if (typeof text !== "string" || verdict?.status !== "ok") return undefined;
  return { text, quote: typeof quote === "string" ? quote : "", supported: verdict.value.value === 1 };
}
