import * as z from "zod";
import { type Answer, isEmpty } from "../../core/answer.ts";
import type { Case } from "../../core/case.ts";
import { isList, isObject, type Json, textOf } from "../../core/json.ts";
import type { ModelReply } from "../../core/model.ts";
import { failed, type Outcome, ok, skipped } from "../../core/outcome.ts";
import { scorerKind } from "../../core/resources.ts";
import type { Score } from "../../core/scorer.ts";
import { onlyDeclines } from "../../text/refusal.ts";
import { emptyReason } from "../empty.ts";
import { metricName } from "../metric-name.ts";
import { ask, type Query, requestOf } from "./ask.ts";
import { formFor, objectSchema, reasonSchema } from "./form.ts";
import { passGrading } from "./grading.ts";
import { judgeModel, judgeSpec } from "./judge-model.ts";
import { language } from "./options.ts";
import { quoteFinder } from "./quote.ts";
import { entryOf, partsOf } from "./reply.ts";
import { passagesOf, showPassages, unreadFault } from "./retrieved.ts";
import { wordings } from "./wording.ts";

interface Claim {
  readonly text: string;
  readonly quote: string;
  readonly supported: boolean;
}

const schema = objectSchema({
  claims: {
    type: "array",
    items: objectSchema({ claim: reasonSchema, quote: reasonSchema, supported: { type: "boolean" } }),
  },
});

/** The share of an answer's claims that the retrieved text supports. One call, and a second if it is unreadable. */
export const grounded = scorerKind({
  options: z.strictObject({
    name: metricName.describe('The name of the metric. Default: "grounded".'),
    model: judgeSpec.optional().describe("The model that checks the claims. --judge supplies or replaces it."),
    passAt: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe("The lowest supported share that passes. It makes the scorer count toward `pass`."),
    language,
  }),
  async build({ name = "grounded", model: spec, passAt, language = "en" }, resources) {
    const model = await judgeModel(name, spec, resources);
    const { refusals } = resources;
    const wording = wordings[language];
    const form = formFor(schema, wording);
    const queryOn = ({ input }: Case, answer: Answer): Query =>
      form([wording.grounded], {
        question: textOf(input),
        passages: showPassages(passagesOf(answer).filter(({ text }) => text)),
        answer: answer.text,
      });

    return {
      name,
      kind: "grounded",
      models: [model],
      identity: { model: model.identity, prompt: form([wording.grounded], {}).text, passAt, refusals },
      metrics: [{ name, scale: [0, 1], kind: "score", decides: passAt !== undefined }],
      reads: ["expect_refusal"],
      applies: () => [name],
      async score(testCase, answer, step) {
        if (isEmpty(answer))
          return { [name]: ok({ value: 0, pass: passAt === undefined ? undefined : false, reason: emptyReason }) };
        if (onlyDeclines(answer.text, refusals)) return { [name]: skipped("the answer is a refusal") };
        const texts = passagesOf(answer).flatMap(({ text }) => text ?? []);
        const unread = unreadFault(answer);
        if (unread && texts.length === 0) return { [name]: failed(unread) };
        const claims = await ask(model, queryOn(testCase, answer), (reply) => readClaims(reply, answer.text), step);
        const share = claims.status === "ok" ? supportedShare(claims.value, texts, passAt) : claims;
        // What the passages that were read leave unsupported may stand in one that was not.
        return { [name]: unread && share.status === "ok" && share.value.value < 1 ? failed(unread) : share };
      },
      preview: (testCase, answer) => [{ model, request: requestOf(queryOn(testCase, answer)) }],
    };
  },
});

function supportedShare(claims: readonly Claim[], texts: readonly string[], passAt?: number): Outcome<Score> {
  if (claims.length === 0) return skipped("the answer makes no factual claim");
  const isQuoted = quoteFinder(texts);
  const unsupported = claims.flatMap(({ text, quote, supported }) => {
    if (!supported || texts.length === 0) return `"${text}"`;
    return isQuoted(quote) ? [] : `"${text}" (the judge's quote, "${quote}", is not in the retrieved text)`;
  });
  const count = claims.length - unsupported.length;
  const value = count / claims.length;
  const summary = `${count} of ${claims.length} claims are supported${texts.length === 0 ? ", since no text was retrieved" : ""}`;
  return ok({
    value,
    pass: passAt === undefined ? undefined : value >= passAt,
    reason: unsupported.length > 0 ? `${summary}. Not supported: ${unsupported.join("; ")}` : summary,
  });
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
