import { type ExpectedCall, showQuestion, showReferences } from "../core/case.ts";
import { textOf } from "../core/json.ts";
import type { Message } from "../core/message.ts";
import type { EarlierReply } from "../core/run.ts";
import { clip, count, grouped, some } from "../core/wording.ts";
import type { ReviewedRow } from "../results/reviewed-rows.ts";
import type { Row, ScoredAnswer } from "../results/rows.ts";
import { documentOf } from "../text/source.ts";
import { type CallExpectation, isUnmet, type ReviewedCall } from "./calls.ts";
import { countStates, folded, type TurnState } from "./folds.ts";
import { cutShortNote, type Facts, factsOf, failedBy } from "./phrases.ts";
import {
  findingsOf,
  retrievalMetrics,
  type Transcript,
  type TranscriptFindings,
  type TranscriptTurn,
  transcriptOf,
} from "./transcript.ts";

type ShownRow = Row & Partial<ReviewedRow>;

/** Labelled texts, under a title when they are a part of a conversation. */
export interface Section {
  readonly title?: string;
  readonly facts: Facts;
}

/** How much an output shows: the failed turns in full, the turns and the calls listed, and the characters of a value. */
export type Room = Readonly<Record<"failing" | "turns" | "calls" | "value", number>>;

export const rooms = {
  screen: { failing: 2, turns: 5, calls: 4, value: 110 },
  page: { failing: 5, turns: 30, calls: 12, value: 600 },
  all: { failing: Infinity, turns: Infinity, calls: Infinity, value: Infinity },
} satisfies Record<string, Room>;

const signs: Record<TurnState, string> = {
  passed: "✓",
  failed: "✗",
  error: "!",
  inconclusive: "?",
  scored: "·",
  pending: "·",
  skipped: "·",
};

export const titleOf = ({ state, number }: TranscriptTurn): string => `${signs[state]} turn ${number}`;

/** What was asked, what was expected, what came and why it fails. Of a conversation, only the parts at fault. */
export function describeFailure(row: ShownRow, room: Room): Section[] {
  const replies = row.earlier?.replies;
  if (row.turns === undefined) {
    const facts = answerFacts("question", row, findingsOf(row), row, room, replies?.[0]);
    return [{ facts: [...historyFacts(row, room), ...facts] }];
  }
  const transcript = transcriptOf(row);
  const { turns, failing, whole } = transcript;
  // A turn's grade may fall and still pass.
  const fallen = turns.filter(({ number }) => `turn ${number}` === row.change?.part);
  const shown = [...new Set([...fallen, ...failing.slice(0, room.failing)])];
  // A simulated user says something else each time, so only the endings can be set side by side.
  const isScripted = row.goal === undefined;
  const others = failing.filter((turn) => !shown.includes(turn)).map(({ number }) => number);
  const wholeFails = whyFacts(whole).length > 0 || (failing.length === 0 && row.status === "scored");
  return [
    ...shown.map((turn) => ({
      title: `${titleOf(turn)} of ${turns.length}`,
      facts: turnFacts(turn, row, room, isScripted ? replies?.[turn.number - 1] : undefined),
    })),
    ...(others.length > 0 ? [{ title: `✗ also ${listTurns(others)}`, facts: [] }] : []),
    ...(wholeFails ? [wholeSection(whole, row, room)] : []),
    ...(replies && (wholeFails || !isScripted || shown.length === 0) ? [endings(replies, row)] : []),
    ...errorSections(transcript),
  ];
}

function endings(replies: readonly EarlierReply[], { answer }: Row): Section {
  const last = { answer: replies.at(-1)?.answer ?? "", calls: replies.flatMap(({ calls = [] }) => calls) };
  return { title: "the last answer", facts: [...earlierFacts(last), ["answer", textOf(answer) || "(empty)"]] };
}

function earlierFacts({ answer, calls = [], retrieved }: EarlierReply, withRetrieved = false): Facts {
  return factsOf([
    ["before", answer || "(empty)"],
    ["", calls.length > 0 && `after calling ${calls.join("; ")}`],
    ["", withRetrieved && retrieved && `after retrieving ${some(retrieved) || "nothing"}`],
  ]);
}

function listTurns(numbers: readonly number[]): string {
  return `${numbers.length > 1 ? "turns" : "turn"} ${some(numbers.toSorted((a, b) => a - b).map(String))}`;
}

/** A conversation from its start, with the turns far from what failed folded. */
export function describeTranscript(row: Row, room: Room): Section[] {
  const transcript = transcriptOf(row);
  const { whole } = transcript;
  const turns = foldedTurns(transcript, room).map((turn): Section => {
    if (Array.isArray(turn)) return { title: foldFact(turn).join(": "), facts: [] };
    const scores = Object.entries(turn.result.scores).filter(([name]) => name !== "pass");
    const listed = scores.map(([name, score]) => `${name} ${Number(score.toFixed(3))}`).join(", ");
    return { title: titleOf(turn), facts: [...turnFacts(turn, row, room), ...factsOf([["scores", listed]])] };
  });
  return [
    { facts: openingFacts(row, room) },
    ...turns,
    ...errorSections(transcript),
    ...(row.cutShort ? [{ title: cutShortNote, facts: [] }] : []),
    ...[wholeSection(whole, row, room)].filter(({ facts }) => facts.length > 0),
  ];
}

/** Around the turns at fault, or else those with a call at fault, or else the end. */
export function foldedTurns({ turns, failing }: Transcript, room: Room): (TranscriptTurn | TranscriptTurn[])[] {
  const calling = turns.filter(({ calls }) => calls.some(({ fault }) => fault));
  const focus = [...failing.slice(0, room.failing), ...calling.slice(0, room.failing)];
  return folded(turns, focus.length > 0 ? focus : turns.slice(-1), room.turns);
}

export function foldFact(turns: readonly TranscriptTurn[]): Facts[number] {
  return [`turns ${turns[0]?.number}–${turns.at(-1)?.number}`, countStates(turns)];
}

export function openingFacts(row: Row, room: Room): Facts {
  return [
    ...factsOf([
      ["goal", row.goal],
      ["persona", row.persona],
    ]),
    ...historyFacts(row, room),
  ];
}

/** Sections as plain text, with each of their texts passed through `fit`. */
export function plainText(sections: readonly Section[], fit: (text: string) => string = String): string {
  const blocks = sections.map(({ title, facts }) =>
    [...(title ? [title] : []), ...facts.map(([label, text]) => `${label ? `${label}:` : " "} ${fit(text)}`)].join(
      "\n",
    ),
  );
  return blocks.filter(Boolean).join("\n\n");
}

function historyFacts({ history = [] }: Row, room: Room): Facts {
  const shown = history.slice(-Math.ceil(room.turns / 2));
  const left = history.length - shown.length;
  return [...(left > 0 ? [`(${count(left, "earlier message")})`] : []), ...shown.map(describeMessage)].map(
    (text, index) => [index === 0 ? "history" : "", clip(text, room.value)],
  );
}

function describeMessage(message: Message): string {
  const calls = message.role === "assistant" ? (message.tool_calls ?? []) : [];
  const parts = [message.content, ...calls.map(({ function: call }) => `calls ${call.name} ${call.arguments}`)];
  return `${message.role === "tool" ? `result of ${message.name}` : message.role}: ${parts.filter(Boolean).join("; ")}`;
}

const turnFacts = (turn: TranscriptTurn, row: Row, room: Room, earlier?: EarlierReply): Facts =>
  answerFacts("user", turn.result, turn, row, room, earlier);

function answerFacts(
  asker: string,
  result: ScoredAnswer,
  findings: TranscriptFindings,
  row: ShownRow,
  room: Room,
  earlier?: EarlierReply,
): Facts {
  const retrieval = retrievalFacts(result, row);
  const isAnswered = result !== row || row.answer_hash !== null;
  const cutOff = result !== row && result.finish === "length" ? " (cut off)" : "";
  const lacking = result === row ? [] : (result.missing ?? []);
  return [
    [asker, showQuestion(textOf(result.input), result.expected.choices)],
    ...expectedFacts(findings, room),
    ...factsOf([["", result !== row && findings.expected.reference !== undefined && findings.expected.criterion]]),
    ...(earlier ? earlierFacts(earlier, retrieval.length > 0) : []),
    ...callFacts(findings.calls, room),
    ...factsOf([["answer", isAnswered && (textOf(result.answer) || "(empty)") + cutOff]]),
    ...retrieval,
    ...whyFacts(findings),
    ...lacking.map((metric): Facts[number] => ["no score", `${metric}: ${result.skipped[metric]}`]),
  ];
}

function wholeSection(whole: TranscriptFindings, row: Row, room: Room): Section {
  const why = whyFacts(whole);
  const sign = Object.keys(whole.failures).length > 0 ? "✗ " : why.length > 0 ? "! " : "";
  const calls = why.length > 0 ? callFacts(whole.calls, room, true) : [];
  const retrieved = whole.expected.sources.length > 0 ? retrievalFacts(row, row) : [];
  return {
    title: `${sign}the whole conversation`,
    facts: [...expectedFacts(whole, room), ...calls, ...retrieved, ...why],
  };
}

function errorSections({ ending }: Transcript): Section[] {
  if (ending === undefined || ending.by === "maxTurns") return [];
  const facts = factsOf([
    ["user", ending.unanswered !== undefined && textOf(ending.unanswered)],
    ["error", ending.error],
  ]);
  return [{ title: `! turn ${ending.turn}: ${failedBy[ending.by]}`, facts }];
}

function expectedFacts({ expected, expectedCalls }: TranscriptFindings, room: Room): Facts {
  const { must_include, must_not_include, sources, expect_refusal, criterion, expect_tools, forbid_tools } = expected;
  const quoted = (phrases: readonly string[]): string => phrases.map((phrase) => `"${phrase}"`).join(", ");
  const demands = [
    expect_refusal && "a refusal",
    must_include.length > 0 && `with ${quoted(must_include)}`,
    must_not_include.length > 0 && `without ${quoted(must_not_include)}`,
    sources.length > 0 && `from ${sources.join(", ")}`,
    expect_tools?.length === 0 && "no call",
    forbid_tools?.length && `no call to ${forbid_tools.join(", ")}`,
  ];
  const calls = folded(expectedCalls, expectedCalls.filter(isUnmet), room.calls).map((wanted) =>
    Array.isArray(wanted) ? `(${count(wanted.length, "more call")})` : describeExpected(wanted, room),
  );
  return [showReferences(expected) ?? criterion, demands.filter(Boolean).join("; ") || undefined, ...calls]
    .filter((text) => text !== undefined)
    .map((text, index) => [index === 0 ? "expected" : "", text]);
}

function describeExpected(wanted: CallExpectation, room: Room): string {
  return `${wanted.outcome === "missing" ? "missing " : ""}call ${describeCall(wanted, room)}`;
}

function describeCall({ name, arguments: given }: ExpectedCall | ReviewedCall, { value }: Room): string {
  return given === undefined ? clip(name, value) : `${clip(name, value)} ${abridged(textOf(given), value)}`;
}

function abridged(text: string, most: number, length = text.length): string {
  return length > Math.min(most * 2, text.length) ? `${clip(text, most)} (${grouped(length)} characters)` : text;
}

function callFacts(calls: readonly ReviewedCall[], room: Room, withTurn = false): Facts {
  const focus = [...calls.filter(({ fault }) => fault), ...calls.filter(({ error }) => error !== undefined)];
  return folded(calls, focus, room.calls).map((call) => {
    if (Array.isArray(call)) return ["calls", `(${grouped(call.length)} more: ${namesOf(call)})`];
    const { fault, expected, result, resultLength, error, turn } = call;
    const notes = [withTurn && `turn ${turn}`, fault].filter(Boolean).join(", ");
    const outcome = error === undefined ? result : `failed: ${error}`;
    const ending =
      outcome === undefined
        ? ""
        : ` → ${abridged(textOf(outcome), room.value / 2, error === undefined ? resultLength : undefined)}`;
    return [
      fault ? "✗ call" : expected ? "✓ call" : "call",
      `${notes && `${notes}: `}${describeCall(call, room)}${ending}`,
    ];
  });
}

export const namesOf = (calls: readonly ReviewedCall[]): string => some([...new Set(calls.map(({ name }) => name))]);

function retrievalFacts({ sources, reasons, expected }: ScoredAnswer, { diagnosis, turns, change }: ShownRow): Facts {
  if (turns && expected.sources.length + expected.must_include.length === 0) return [];
  const retrieved = [...new Set(sources?.map((source) => documentOf(source) ?? "?"))];
  if (diagnosis === "retrieval_missed" || change?.metric === "recall")
    return [["retrieved", some(retrieved) || "nothing"]];
  const metrics = diagnosis === "wrong_passage" ? retrievalMetrics : [];
  return factsOf(metrics.map((metric) => ["retrieved", reasons[metric] && `${metric}: ${reasons[metric]}`]));
}

function whyFacts({ failures, errors }: TranscriptFindings): Facts {
  const labelled = (label: string, texts: TranscriptFindings["errors"]): Facts =>
    Object.entries(texts).map(([name, text]) => [label, `${name}: ${text}`]);
  return [...labelled("why", failures), ...labelled("error", errors)];
}
