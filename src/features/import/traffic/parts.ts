import { isObject, type Json, textOf, valueAt } from "../../../core/json.ts";
import type { ReadMessage } from "../../../targets/reply-messages.ts";
import { callsOf } from "./calls.ts";
import { answerIn, askedIn, isCutOff, messagesOf } from "./content.ts";
import { attributeAt, isCaptured } from "./conventions.ts";
import { promptParts } from "./prompt.ts";
import { decoded, type ExportedSpan, wholeTrace } from "./span.ts";
import { everyNode, lineage, type SpanNode } from "./tree.ts";

/** The spans of one exchange, by the part that they play. */
export interface TraceParts {
  readonly roots: readonly SpanNode[];
  readonly nodes: readonly SpanNode[];
  /** The model calls that worked on the answer, in the order in which they began. */
  readonly models: readonly SpanNode[];
  /** The one of them that ended last. */
  readonly final?: SpanNode;
  /** Whether models were called, and none of them to write the answer. */
  readonly hasOnlyAsides: boolean;
  /** Whether the output of the trace as a whole was recorded as an empty text. */
  readonly hasEmptyOutput: boolean;
  /** The first value that any span has under one of these keys. */
  attribute(...keys: string[]): Json | undefined;
}

export function partsOf(roots: readonly SpanNode[], spans: readonly ExportedSpan[]): TraceParts {
  const nodes = everyNode(roots).filter((node) => !lineage(node).some(({ kind }) => kind === "check"));
  // A tool's own model calls answer the agent, and not the user.
  const isOwn = (node: SpanNode): boolean => !lineage(node).some(({ kind }) => kind === "tool" || kind === "retriever");
  const calls = nodes.filter((node) => node.kind === "model" && isOwn(node)).sort((a, b) => a.start - b.start);
  const outer = calls.filter(
    (node) =>
      !lineage(node)
        .slice(0, -1)
        .some(({ kind }) => kind === "model"),
  );
  const models = outer.filter((node) => !isAside(node, outer));
  const whole = spans.filter(({ id }) => id === wholeTrace);
  const ordered = [...whole, ...nodes.map(({ span }) => span)];
  return {
    roots,
    nodes,
    models,
    final: models.toSorted((a, b) => a.end - b.end).at(-1),
    hasOnlyAsides: outer.length > 0 && models.length === 0,
    hasEmptyOutput: ordered.some(({ attributes }) => attributeAt(attributes, "langfuse.trace.output") === ""),
    attribute: (...keys) =>
      keys
        .flatMap((key) => ordered.map(({ attributes }) => attributeAt(attributes, key)))
        .find((value) => isCaptured(value) && value !== "" && textOf(value) !== "[]"),
  };
}

/** Two libraries may trace one call, one within the other, and only one of them hold its content. */
export const formsOf = (model: SpanNode, side: "inputs" | "outputs"): Json[] =>
  everyNode([model]).flatMap((node) => (node.kind === "model" && !node.parent?.tool ? node[side] : []));

const asideName =
  /guard|moderat|title|classif|(?<!open)rout(er|ing|e_)|intent|judge|grade|evaluat|follow.?up|suggest|rewrit/i;
const asideTask =
  /^.{0,60}\b(classif(y|ier)|router\b|route the|moderat|(generate|write|create|give|suggest).{0,40}\b(title|follow.?up questions))/is;
const rewritingTask = /^.{0,200}\bstand-?alone (question|query)/is;

const sentTo = (model: SpanNode): ReadMessage[] =>
  formsOf(model, "inputs")
    .map(messagesOf)
    .find(({ length }) => length > 0) ?? [];

const hasSideTask = (model: SpanNode): boolean =>
  [asideTask, rewritingTask].some((task) => task.test(sentTo(model)[0]?.text ?? ""));

/** Whether a call routes, checks or titles the answer, and does not write it. */
function isAside(model: SpanNode, models: readonly SpanNode[]): boolean {
  const own = lineage(model).filter((node) => node === model || !models.every((one) => lineage(one).includes(node)));
  if (own.some(({ name }) => asideName.test(name))) return true;
  const messages = sentTo(model);
  const [prompt = "", said = ""] = [messages.findLast(({ role }) => role === "user")?.text, replyOf(model)];
  // A user may ask for a title or a class too, so the task must be of the application's writing.
  const question = lineage(model).flatMap(
    ({ kind, inputs }) => (kind === "step" && askedIn(inputs[0])?.question) || [],
  )[0];
  const isOwnPrompt = messages[0]?.role === "system" || (question !== undefined && !asideTask.test(question));
  if ((isOwnPrompt || models.length > 1) && hasSideTask(model)) return true;
  // A route, or a verdict on an earlier reply, is a few words or data.
  if (said === "" || (said.length > 20 && !isObject(decoded(said))) || (answerIn(said) !== said && answerIn(said)))
    return false;
  if (models.length === 1 && model.parent?.parent && asideName.test(model.parent.name)) return true;
  // A short answer to a rewritten question quotes that question, and is no verdict on it.
  const asked =
    promptParts(prompt, { queries: [], texts: [] }).question ?? (/[?？]\s*$/.test(prompt) ? prompt.trim() : "");
  const earlier = models
    .slice(0, models.indexOf(model))
    .filter((one) => replyOf(one)?.trim() !== asked && !hasSideTask(one))
    .map((one) => replyOf(one) ?? "");
  return earlier.some((text) => text.length > 20 && !isObject(decoded(text)) && prompt.includes(text));
}

/** What a model said last. An agent may hand that to a tool or a function named `final_answer`. */
export function replyOf(model: SpanNode): string | undefined {
  const forms = formsOf(model, "outputs");
  const calls = forms.flatMap((form) => messagesOf(form).at(-1)?.calls ?? []);
  if (calls.length > 0) {
    const handed = callsOf([model]).findLast(({ name }) => /^final_(answer|result)$/.test(name));
    return handed && (answerIn(handed.arguments) ?? textOf(handed.arguments));
  }
  const isData = (form: Json): boolean =>
    !isCutOff(form) && messagesOf(form).length === 0 && valueAt(form, "choices") === undefined;
  const data = forms
    .filter(isData)
    .map(textOf)
    .filter((text) => !/^(\{\}|\[\])$/.test(text));
  const text = forms.map(answerIn).find((one) => one !== undefined) ?? data[0];
  return /\bfinal_answer\(\s*f?("""|'''|"|')(.*)\1\s*\)/s.exec(text ?? "")?.[2]?.trim() ?? text;
}
