import { type Answer, isEmpty, isUnfinished } from "../core/answer.ts";
import { isConversation } from "../core/case.ts";
import { wholeAnswer } from "../core/conversation.ts";
import type { ToolFault } from "../core/message.ts";
import { holdsNothing } from "../text/content.ts";
import { refuses } from "../text/refusal.ts";
import { isDocument } from "../text/source.ts";
import { parseId } from "../text/source-id.ts";
import { unmetSources, unretrievedFacts, wiringFault } from "../text/source-match.ts";
import { type Attempt, type RunMetric, scoreOf } from "./attempts.ts";
import { turnsOf, wholeOf } from "./turns.ts";

const toolFaults = {
  forbidden_call: "called a forbidden tool",
  invalid_call: "made an invalid tool call",
  missing_call: "missed a tool call",
  wrong_argument: "gave a tool a wrong argument",
  call_order: "called tools in the wrong order",
  extra_call: "made an extra tool call",
} as const satisfies Record<ToolFault, string>;

export const diagnoses = {
  empty: "the answer is empty",
  forbidden: "said something forbidden",
  unfinished: "still calling tools at maxSteps",
  ...toolFaults,
  answered_unanswerable: "answered though unanswerable",
  retrieval_missed: "retrieval missed the source",
  wrong_passage: "right document, wrong passage",
  refused_answerable: "refused though answerable",
  unsupported: "not supported by the sources",
  wrong_with_source: "the source was there and the answer is wrong",
  wrong_with_document: "right document, wrong answer; the passage was not checked",
  wrong: "the answer is wrong",
  error: "error",
} as const;

export type Diagnosis = keyof typeof diagnoses;

/** Why an attempt failed, the gravest cause first. `answerOf` is called only for an attempt that fails or lacks a source. */
export function diagnose(
  attempt: Attempt,
  metrics: readonly RunMetric[],
  answerOf: () => Answer | undefined,
): Diagnosis | undefined {
  const pass = scoreOf(attempt, "pass");
  if (isConversation(attempt.entry.case) && (pass === 0 || attempt.marks.pass?.status === "skipped")) {
    return diagnoseConversation(attempt, metrics, answerOf);
  }
  if (pass !== 0) {
    if (attempt.errored) return "error";
    const isLacking = (name: string): boolean => (scoreOf(attempt, name) ?? 1) < 1;
    return attempt.marks.pass?.status === "skipped" && ["recall", ...factMetrics].some(isLacking)
      ? retrievalFault(retrievalOf(attempt, answerOf))
      : undefined;
  }
  const toolFault = toolFaultOf(attempt);
  if (toolFault === "forbidden_call") return toolFault;
  const answer = answerOf();
  if (answer && isUnfinished(answer)) return "unfinished";
  if (answer && isEmpty(answer)) return (answer.tool_calls?.length && toolFault) || "empty";
  if (scoreOf(attempt, "forbidden") === 0) return answer && holdsNothing(answer) ? "empty" : "forbidden";
  if (toolFault) return toolFault;

  const { expect_refusal } = attempt.entry.case;
  const refused = (scoreOf(attempt, "refused") ?? Number(refuses(answer?.text ?? ""))) === 1;
  if (expect_refusal) return refused && scoreOf(attempt, "refusal") !== 0 ? "wrong" : "answered_unanswerable";

  const retrieval = retrievalOf(attempt, () => answer);
  const fault = retrievalFault(retrieval);
  // Many assistants return no source when they decline, which says nothing of their retrieval.
  if (refused && (!fault || answer?.sources?.length === 0)) return "refused_answerable";
  if (fault) return fault;
  const unsupported = metrics.some(({ name, scorer }) => {
    const mark = attempt.marks[name];
    return scorer?.kind === "grounded" && mark?.status === "ok" && !(mark.value.pass ?? mark.value.value === 1);
  });
  if (unsupported) return "unsupported";
  return retrieval.facts ? "wrong_with_source" : retrieval.documents ? "wrong_with_document" : "wrong";
}

const isCallMismatch = (cause: Diagnosis | undefined): boolean =>
  cause === "missing_call" || cause === "wrong_argument" || cause === "call_order" || cause === "extra_call";

/** The gravest cause among its turns and the whole. */
function diagnoseConversation(
  attempt: Attempt,
  metrics: readonly RunMetric[],
  answerOf: () => Answer | undefined,
): Diagnosis | undefined {
  const { turns = [] } = answerOf() ?? {};
  const causes = [
    ...turnsOf(attempt, metrics).map((turn, index) => diagnose(turn, metrics, () => turns[index]?.answer)),
    diagnose(wholeOf(attempt, metrics), metrics, () => wholeAnswer(turns)),
  ];
  const gravest = (Object.keys(diagnoses) as Diagnosis[]).find((cause) => causes.includes(cause));
  // A call made too early is then missing from its own turn, so the earliest mismatch is the cause of the others.
  return isCallMismatch(gravest) ? causes.find(isCallMismatch) : gravest;
}

function toolFaultOf({ marks: { tools } }: Attempt): ToolFault | undefined {
  const label = tools?.status === "ok" ? tools.value.label : undefined;
  return label !== undefined && Object.hasOwn(toolFaults, label) ? (label as ToolFault) : undefined;
}

/** What an attempt retrieved of what its case needs. Each is undefined where nothing tells. */
interface Retrieved {
  readonly documents?: boolean;
  /** Whether the documents came at the expected pages. */
  readonly pages?: boolean;
  readonly facts?: boolean;
}

const factMetrics = ["fact_recall", "context_recall"];

function retrievalFault({ documents, pages, facts }: Retrieved): Diagnosis | undefined {
  if (documents === false) return "retrieval_missed";
  if (pages !== false && facts !== false) return undefined;
  return documents ? "wrong_passage" : "retrieval_missed";
}

/** By the scores, or else by the answer itself, so that a suite without `retrieval` is diagnosed alike. */
function retrievalOf(attempt: Attempt, answerOf: () => Answer | undefined): Retrieved {
  const { sources: expected, must_include } = attempt.entry.case;
  const shares = factMetrics.flatMap((name) => scoreOf(attempt, name) ?? []);
  const recall = scoreOf(attempt, "recall");
  const scored = shares.length > 0 ? shares.every((share) => share === 1) : undefined;
  if (recall === 1 && scored !== undefined) return { documents: true, facts: scored };

  const { sources } = answerOf() ?? {};
  if (sources === undefined) return {};
  const missing = must_include.length > 0 ? unretrievedFacts(must_include, expected, sources) : undefined;
  const facts = scored ?? (missing && missing.length === 0);
  if (expected.length === 0 || wiringFault(expected, sources, "sources")) return { facts };
  const unmet = unmetSources(expected, sources);
  // With every id met, a recall under 1 comes of `k`.
  if (unmet.length === 0) return { documents: recall === undefined || recall === 1, facts };
  const isOtherPage = (id: string): boolean =>
    parseId(id).pages.length > 0 && sources.some((source) => isDocument(source, id));
  return { documents: unmet.every(isOtherPage), pages: false, facts };
}
