import { keysNamed } from "../../../core/column-names.ts";
import { failureIn } from "../../../core/failed-reply.ts";
import { isObject, type Json, type JsonObject, textOf } from "../../../core/json.ts";
import { answerIn, answerNames, isCutOff, messagesOf, passagesIn, withoutWrapper } from "./content.ts";
import { isCaptured } from "./conventions.ts";
import { formsOf, replyOf, type TraceParts } from "./parts.ts";
import { contextIn, type PromptPassages, promptParts } from "./prompt.ts";
import { decoded, wordOf } from "./span.ts";
import { everyNode, lineage, type SpanNode } from "./tree.ts";

/** What the application gave back, or else what its last model call said. */
export function answerOf({ roots, nodes, final, attribute, hasEmptyOutput }: TraceParts): string | undefined {
  const hasModels = nodes.some(({ kind }) => kind === "model");
  const outermost = roots.filter(({ span }) => !hasModels || !span.parent).toSorted((a, b) => b.end - a.end);
  const lastStep = hasModels ? [] : everyNode(outermost.slice(0, 1)).filter(({ outputs }) => outputs.length > 0);
  const holding = final ? lineage(final) : [...outermost, ...lastStep.sort((a, b) => b.end - a.end).slice(0, 1)];
  const steps = holding.filter(({ kind }) => kind === "step");
  const whole = attribute("langfuse.trace.output") ?? (hasEmptyOutput ? "" : undefined);
  const outputs = [decoded(whole), ...steps.flatMap((step) => step.outputs)];
  const reply = final && replyOf(final);
  const isReply = (output: Json | undefined): boolean =>
    isObject(output) && textOf(output) === textOf(decoded(reply) ?? null);
  const said = [
    ...outputs.map((output) =>
      isReply(output) ? reply : (answerIn(output) ?? (hasNullAnswer(output) ? "" : undefined)),
    ),
    reply,
  ].filter((text) => text !== undefined);
  // Whatever its model replied, nothing shows that the user got it.
  if (said[0] === "") return "";
  const text = said.find((one) => one !== "" && !isObject(decoded(one))) ?? said[0];
  if (text !== undefined) return withoutWrapper(text);
  const output = outputs.find(isCaptured);
  if (output === undefined || isCutOff(output)) return undefined;
  const last = messagesOf(output).at(-1);
  // An application that ran its tools and returned no text gave an empty answer.
  if (last) return last.role !== "user" && nodes.some(({ tool }) => tool) ? "" : undefined;
  return final || /^(\{\}|\[\])$/.test(textOf(output)) ? undefined : textOf(output);
}

const hasNullAnswer = (output: Json | undefined): boolean =>
  isObject(output) && keysNamed(Object.keys(output), answerNames).some((key) => output[key] === null);

/** A failure that the application got over, by a retry or without a tool, is not the trace's. */
export function errorOf(
  { roots, nodes, final, attribute }: TraceParts,
  answer: string | undefined,
): string | undefined {
  const outermost = roots.filter(
    ({ span, kind }) => (!span.parent || roots.length === 1) && (kind === "step" || !final),
  );
  const decisive = answer ? [...outermost, ...(final ? lineage(final) : [])] : nodes;
  for (const { span, name, inputs, outputs } of decisive) {
    const status = Number(span.attributes["http.response.status_code"] ?? span.attributes["http.status_code"]);
    if (span.error !== undefined || status >= 500) return `${name}: ${span.error ?? `status ${status}`}`;
    // Recording an exception does not set a span's status. One that took something and gave nothing did not get over it.
    const thrown = span.events?.findLast((event) => event.name === "exception")?.attributes;
    if (thrown && inputs.length > 0 && outputs.length === 0) {
      return `${name}: ${textOf(thrown["exception.message"] ?? thrown["exception.type"] ?? "an exception")}`;
    }
  }
  const outputs = [decoded(attribute("langfuse.trace.output")), ...outermost.map((root) => root.outputs[0])];
  const failure = outputs.map((output) => isObject(output) && failureIn({ error: output.error })).find(Boolean);
  return failure ? `the reply says ${failure}` : undefined;
}

/** What reached the model: a reranker's choice, or else all that was retrieved. */
export function passagesOf({ nodes, roots, attribute }: TraceParts): Json[] | undefined {
  const found = (wanted: (node: SpanNode) => boolean): Json[] | undefined => {
    const lists = nodes.filter(wanted).flatMap((node) => {
      const inner = everyNode(node.children).some((one) => wanted(one) && one.documents !== undefined);
      const list = [node.documents, ...node.outputs].map(passagesIn).find(Boolean);
      return list && !(inner && node.documents === undefined) ? [list] : [];
    });
    // A retriever may be traced twice, one span within the other.
    return lists.length > 0 ? [...new Map(lists.map((list) => [textOf(list), list])).values()].flat() : undefined;
  };
  const whole = decoded(attribute("langfuse.trace.output"));
  return (
    found(({ kind }) => kind === "reranker") ??
    found(({ kind }) => kind === "retriever") ??
    (isObject(whole) ? passagesIn(whole) : undefined) ??
    found(
      (node) =>
        node.kind === "step" && roots.includes(node) && (node.documents !== undefined || isObject(node.outputs[0])),
    ) ??
    found(({ kind, name }) => (kind === "step" || kind === "tool") && /retriev|vector|search_(doc|kb|know)/i.test(name))
  );
}

/** Without a retriever's span, the context that the last prompt was filled with. */
export function contextOf(final: SpanNode | undefined, retrieved: PromptPassages): JsonObject[] | undefined {
  const messages = (final ? formsOf(final, "inputs") : []).map(messagesOf).find(({ length }) => length > 0) ?? [];
  const prompt = messages.findLast(({ role }) => role === "user")?.text ?? wordOf(final?.inputs[0]) ?? "";
  const system = messages.filter(({ role }) => role === "system").map(({ text }) => contextIn(text));
  const text = promptParts(prompt, retrieved).context ?? system.findLast(Boolean);
  return text ? [{ text }] : undefined;
}
