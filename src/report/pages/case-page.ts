import type { Answer, Source } from "../../core/answer.ts";
import { type Case, showQuestion, showReferences } from "../../core/case.ts";
import { describePlace } from "../../core/errors.ts";
import { type Json, textOf } from "../../core/json.ts";
import { type Entry, latestStep, type RunReader } from "../../core/run.ts";
import type { Metric } from "../../core/scorer.ts";
import type { Span } from "../../core/step.ts";
import { type Attempt, Attempts, type Mark } from "../../results/attempts.ts";
import { diagnoses } from "../../results/diagnosis.ts";
import { answerOf, type Row, rowOf } from "../../results/rows.ts";
import { documentOf, isDocument, textOfSource } from "../../text/source.ts";
import { Statements } from "../../text/statements.ts";
import { markPhrases, type Phrases, type TextSegment } from "./segments.ts";
import { type Waterfall, waterfallOf } from "./waterfall.ts";

export interface CasePage extends Pick<Case, "id" | "category" | "criterion" | "expect_refusal" | "fields"> {
  readonly suite: string;
  readonly place: string;
  readonly question: string;
  readonly reference?: readonly TextSegment[];
  readonly attempts: readonly AttemptView[];
}

export interface AttemptView extends Pick<Row, "repeat" | "status" | "latency" | "finish" | "reasoning"> {
  /** Set on a repeat past the plan's, asked to confirm a regression. It counts in no figure. */
  readonly reasked: boolean;
  readonly diagnosis?: string;
  readonly answer?: readonly TextSegment[];
  /** Why the target gave no answer. */
  readonly error?: string;
  readonly expectations: readonly Expectation[];
  readonly sources: readonly SourceList[];
  readonly scores: readonly ScoreView[];
  readonly trace: Waterfall;
}

/** Something that the case asks for. `found` is absent when there is nothing to look in. */
export interface Expectation {
  readonly kind: "required" | "forbidden" | "source";
  readonly text: string;
  readonly found?: boolean;
}

export interface SourceList {
  readonly title: string;
  readonly sources: readonly SourceView[];
}

interface SourceView {
  readonly document?: string;
  readonly expected: boolean;
  readonly text?: readonly TextSegment[];
}

export interface ScoreView extends Pick<Metric, "name" | "scale" | "kind"> {
  readonly mark: Mark;
  /** What the scorer's models replied, on its first metric only. */
  readonly replies: readonly JudgeReply[];
}

interface JudgeReply {
  readonly model: string;
  readonly text: string;
}

/** An input or an answer as a person would read it. */
export function legible(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function casePage(run: RunReader, entry: Entry): CasePage {
  const { id, category, criterion, expect_refusal, fields, input, choices } = entry.case;
  const reference = showReferences(entry.case);
  const reader = new Attempts(run.info);
  const last = Math.max(run.info.plan.repeats, ...entry.steps.map(({ repeat }) => repeat));
  const attempts = reader.of(entry, 1, last).map((attempt) => attemptView(run, reader, attempt));
  return {
    id,
    category,
    criterion,
    expect_refusal,
    fields,
    suite: run.info.plan.suite,
    place: describePlace(entry.place),
    question: showQuestion(legible(input), choices),
    reference: reference === undefined ? undefined : markPhrases(reference, phrasesOf(entry.case)),
    attempts: attempts.filter(({ reasked, trace }) => !reasked || trace.bars.length > 0),
  };
}

function phrasesOf({ must_include, must_not_include, expect_refusal }: Case): Phrases {
  return { required: must_include, forbidden: must_not_include, expectsRefusal: expect_refusal };
}

function attemptView(run: RunReader, reader: Attempts, attempt: Attempt): AttemptView {
  const { entry, answered } = attempt;
  const { repeat, status, latency, finish, reasoning, diagnosis } = rowOf(run, reader, attempt);
  const answer = answerOf(run, attempt);
  return {
    repeat,
    status,
    latency,
    finish,
    reasoning,
    reasked: repeat > run.info.plan.repeats,
    diagnosis: diagnosis && diagnosis !== "error" ? diagnoses[diagnosis] : undefined,
    answer: answer && markPhrases(answer.text, phrasesOf(entry.case)),
    error: answered?.error,
    expectations: expectationsOf(entry.case, answer),
    sources: answer ? sourceLists(entry.case, answer) : [],
    scores: scoreViews(run, reader, attempt),
    trace: waterfallOf(run, entry, repeat),
  };
}

function expectationsOf(testCase: Case, answer: Answer | undefined): Expectation[] {
  const { must_include, must_not_include, sources, expect_refusal } = testCase;
  const statements = answer && new Statements(answer.text, { expectsRefusal: expect_refusal });
  const retrieved = (id: string): boolean | undefined => answer?.sources?.some((source) => isDocument(source, id));
  return [
    ...must_include.map((text): Expectation => ({ kind: "required", text, found: statements?.says(text) })),
    ...must_not_include.map((text): Expectation => ({ kind: "forbidden", text, found: statements?.mentions(text) })),
    ...sources.map((text): Expectation => ({ kind: "source", text, found: retrieved(text) })),
  ];
}

function sourceLists(testCase: Case, { sources, lists = {}, citations }: Answer): SourceList[] {
  const view = (source: Source): SourceView => {
    const document = documentOf(source);
    const text = textOfSource(source) ?? (document === undefined ? textOf(source) : undefined);
    return {
      document,
      expected: testCase.sources.some((id) => isDocument(source, id)),
      text: text === undefined ? undefined : markPhrases(text, phrasesOf(testCase)),
    };
  };
  const named = Object.entries(lists).map(([name, list]) => [`Retrieved by ${name}`, list] as const);
  return [["Retrieved", sources] as const, ...named, ["Cited", citations] as const].flatMap(([title, list]) =>
    list ? [{ title, sources: list.map(view) }] : [],
  );
}

function scoreViews(run: RunReader, { metrics }: Attempts, { entry, repeat, marks }: Attempt): ScoreView[] {
  return metrics.flatMap(({ name, scale, kind, scorer }) => {
    const mark = marks[name];
    if (!scorer || !mark) return [];
    const step = name === scorer.metrics[0]?.name ? latestStep(entry, scorer, repeat) : undefined;
    return [{ name, scale, kind, mark, replies: step ? run.detail(step).spans.flatMap(repliesIn) : [] }];
  });
}

function repliesIn({ kind, name, output, children = [] }: Span): JudgeReply[] {
  return kind === "model" && output !== undefined
    ? [{ model: name, text: legible(output) }]
    : children.flatMap(repliesIn);
}
