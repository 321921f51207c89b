import { isList, isObject, type Json, type JsonObject, textOf, textsIn, valueAt } from "../../../core/json.ts";
import { textOfSource } from "../../../text/source.ts";
import { answerOf, contextOf, errorOf, passagesOf } from "./answer.ts";
import { callsOf } from "./calls.ts";
import { answerIn, askedIn, isCutOff } from "./content.ts";
import { isCaptured } from "./conventions.ts";
import { type ExchangeOrReason, type LoggedExchange, type SessionFeedback, sessionOf } from "./exchange.ts";
import { partsOf, type TraceParts } from "./parts.ts";
import type { PromptPassages } from "./prompt.ts";
import { askedOf } from "./question.ts";
import { decoded, type ExportedSpan, wholeTrace, wordOf } from "./span.ts";
import { everyNode, joined, lineage, recordedSpan, type SpanNode, secondsBetween, treeOf } from "./tree.ts";

const sessionKeys = [
  ...["gen_ai.conversation.id", "session.id", "langfuse.session.id", "gcp.vertex.agent.session_id", "session_id"],
  ...["traceloop.association.properties.session_id", "traceloop.association.properties.thread_id"],
  ...["ai.telemetry.metadata.sessionId", "ai.telemetry.metadata.session_id", "conversation.id", "thread_id"],
];

/** What the records of one trace give: one exchange, or one for each question that it holds. */
export function exchangesOf(records: readonly ExportedSpan[]): (ExchangeOrReason | SessionFeedback)[] {
  const spans = joined(records);
  const rated = spans.every(({ name }) => name === undefined) && sessionIn(spans.map(({ attributes }) => attributes));
  if (rated) return [{ session: rated, ...feedbackOf(spans, undefined) }];
  const own = spans.filter(({ id, name }) => id !== wholeTrace && name !== undefined);
  const roots = treeOf(own.length > 0 ? own : spans.filter(({ name }) => name !== undefined));
  const has =
    (key: string): ((node: SpanNode) => boolean) =>
    (node) =>
      key in node.span.attributes;
  const all = everyNode(roots);
  // In Barème's own traces, the session is the run, and the scorers' spans and errors are not the assistant's.
  const answer = all.findLast(has("bareme.target"));
  if (!answer) {
    const requests = requestsIn(roots);
    if (requests.length < 2) return [exchangeOf(roots, spans)];
    return requests.map((node) => {
      const around = [...spans.filter(({ id }) => id === wholeTrace), ...lineage(node).map(({ span }) => span)];
      const session = sessionIn(around.map(({ attributes }) => attributes));
      const exchange = exchangeAt(node);
      return typeof exchange === "string" ? exchange : { ...exchange, session: exchange.session ?? session };
    });
  }
  const turns = answer.children.filter(has("bareme.turn"));
  return (turns.length > 0 ? turns : [answer]).map((node, turn) => {
    const exchange = exchangeAt(node);
    return typeof exchange === "string" ? exchange : { ...exchange, turn, feedback: [], comments: [] };
  });
}

/**
 * The runs of one agent or chain within a span that took no question itself, as a script's or a socket's is. Steps that
 * have other names, or take what an earlier one gave, are stages of one answer.
 */
function requestsIn(nodes: readonly SpanNode[]): SpanNode[] {
  const questionOf = (node: SpanNode): string | undefined => node.inputs.map(askedIn).find(Boolean)?.question;
  const outermost = (some: readonly SpanNode[]): SpanNode[] =>
    some.flatMap((node) => (node.kind !== "step" || questionOf(node) ? [node] : outermost(node.children)));
  const working = outermost(nodes).filter((node) => everyNode([node]).some(({ kind }) => kind === "model"));
  const isOwn = (node: SpanNode, at: number): boolean => {
    const before = working[at - 1];
    const handedOn = before ? [questionOf(before), before.outputs.map(answerIn).find(Boolean)] : [];
    const takesIt = handedOn.some((text) => text && questionOf(node)?.includes(text));
    // A later turn's prompt has the earlier answer as the assistant's own.
    const history = everyNode([node]).flatMap(({ inputs }) => askedIn(inputs[0])?.history ?? []);
    const continues = history.some(({ role, content }) => role === "assistant" && content === handedOn[1]);
    return node.kind === "step" && (node.name === working[0]?.name || continues) && !takesIt;
  };
  return working.every(isOwn) ? working : [];
}

/** A span and those under it, as if they were a trace. */
function exchangeAt(node: SpanNode): ExchangeOrReason {
  node.parent = undefined;
  return exchangeOf(
    [node],
    everyNode([node]).map(({ span }) => span),
  );
}

function sessionIn(attributes: readonly JsonObject[]): string | undefined {
  return sessionKeys.flatMap((key) => attributes.map((one) => sessionOf(one[key]))).find(Boolean);
}

function exchangeOf(roots: readonly SpanNode[], spans: readonly ExportedSpan[]): ExchangeOrReason {
  const parts = partsOf(roots, spans);
  const { nodes, final, attribute } = parts;
  const passages = passagesOf(parts);
  const retrieved: PromptPassages = {
    queries: nodes.flatMap(({ kind, inputs }) => (kind === "retriever" && askedIn(inputs[0])?.question) || []),
    texts: (passages ?? []).flatMap((one) => (isObject(one) ? textOfSource(one) : textOf(one))?.trim() || []),
  };
  const asked = askedOf(parts, retrieved);
  const calls = callsOf(nodes).filter(({ name }) => name !== "final_answer");
  const answer = answerOf(parts);
  const error = errorOf(parts, answer);
  if (answer === undefined && error === undefined && parts.hasOnlyAsides)
    return "no answer: its model calls only route, classify or check, and no span records an output";
  if (!asked) return whyUnread(parts, error);
  if (answer === undefined && error === undefined) {
    const isCut = calls.length > 0 && final?.outputs.length;
    return isCut ? "no answer: it ends with a tool call" : "no answer was captured";
  }
  // Around the step that took the question, a script's span may also hold its start-up.
  const taker = final && lineage(final).find(({ kind, inputs }) => kind === "step" && inputs.length > 0);
  const timed = (taker ? [taker] : roots).filter(({ span }) => span.start);
  const start = timed[0]?.start;
  const seconds = start && secondsBetween(start, Math.max(...timed.map(({ end }) => end)));
  const metadata = decoded(attribute("metadata"));
  return {
    question: asked.question,
    history: asked.history,
    trace: spans[0]?.trace,
    session: sessionOf(attribute(...sessionKeys) ?? valueAt(metadata, "session_id") ?? valueAt(metadata, "thread_id")),
    time: start,
    ...feedbackOf(spans, metadata),
    fields: {
      service: attribute("service.name"),
      environment: attribute("langfuse.environment", "deployment.environment.name", "deployment.environment"),
      tags: decoded(attribute("langfuse.trace.tags", "tag.tags")),
    },
    reply: {
      ...(error === undefined ? { answer } : { error }),
      sources: passages ?? contextOf(final, retrieved),
      // A trace that shows no model's reply cannot show that no tool was called.
      tool_calls: calls.length > 0 || final?.outputs.length ? calls : undefined,
      latency: attribute("bareme.seconds") ?? (seconds || undefined),
      spans: roots.map(recordedSpan),
    },
  };
}

function whyUnread({ nodes }: TraceParts, error: string | undefined): string {
  if (nodes.length === 0) return "only scores or log records, and no span";
  if (nodes.every(({ kind, inputs, outputs }) => kind === "step" && inputs.length + outputs.length === 0)) {
    return "no span of a model, or with an input";
  }
  if (nodes.some(({ inputs }) => inputs.some(isCutOff))) return "its content was cut off by the exporter";
  const failed = error === undefined ? "" : "it failed, and ";
  const hasContent = nodes.some(({ inputs }) => textsIn(inputs).some((text) => text.length > 12 && isCaptured(text)));
  return failed + (hasContent ? "no question of a user's was found" : "its content was not captured");
}

const feedbackName = /feedback|thumb|rating|(^|[\W_])(user|like[ds]?|vote|csat|stars)($|[\W_])|satisf/i;

function feedbackOf(
  spans: readonly ExportedSpan[],
  metadata: Json | undefined,
): Pick<LoggedExchange, "feedback" | "comments"> {
  const events = spans.flatMap((span) => span.events ?? []);
  const named = events.filter(({ attributes }) =>
    feedbackName.test(textOf(attributes["gen_ai.evaluation.name"] ?? "")),
  );
  const scores = (named.length > 0 ? named : events.filter(({ name }) => name === "langfuse.score")).map(
    ({ attributes }) => attributes,
  );
  const stated = [...spans, ...events, { attributes: isObject(metadata) ? metadata : {} }]
    .flatMap(({ attributes }) => Object.entries(attributes))
    .filter(([key]) => /(^|[._])(feedback|thumbs|rating)([._](score|value|rating|label))?$/i.test(key));
  const values = [
    ...scores.map((score) => score["gen_ai.evaluation.score.value"] ?? score["gen_ai.evaluation.score.label"]),
    ...stated.map(([, value]) => value),
  ];
  return {
    feedback: values.filter(isCaptured).filter((value) => value !== "" && !isList(value)),
    comments: scores.flatMap((score) => wordOf(score["gen_ai.evaluation.explanation"]) ?? []),
  };
}
