import { setTimeout as pause } from "node:timers/promises";
import type { Answer } from "../core/answer.ts";
import { textOf } from "../core/json.ts";
import type { Message } from "../core/message.ts";
import { type CaseTexts, searchable, searchFor } from "../report/pages/case-list.ts";
import type { CaseLine } from "../results/case-lines.ts";
import { readAnswer, readAnswers, readInputs } from "../store/columns.ts";
import { RunFile } from "../store/run-file.ts";

const casesPerBlock = 1000;
const mostCharacters = 100e6;
const timeLimitMs = 600;

export function textsOf(run: RunFile, lines: readonly CaseLine[]): CaseTexts[] {
  const inputs = readInputs(
    run,
    lines.map(({ position }) => position),
  );
  const texts = readAnswers(
    run,
    lines.flatMap(({ answers }) => answers),
  );
  return lines.map(({ position, answers: steps, shown }) => {
    const [input = "", history, ...brief] = inputs[position] ?? [];
    const answers = steps.map((step): Answer => {
      const text = texts[step];
      return (text === null && readAnswer(run, step)) || { text: text ?? "" };
    });
    const first = shown?.unanswered ? undefined : answers[0];
    const failing = shown?.failing ? first?.turns?.[shown.failing - 1] : undefined;
    return {
      question: textOf(failing?.input ?? input),
      answer: (failing?.answer ?? first)?.text,
      others: [
        ...brief.map((text) => text ?? ""),
        ...(history ?? []).flatMap(wordsOfMessage),
        ...answers.flatMap(wordsOf),
      ],
    };
  });
}

function wordsOf({ text, turns = [], tool_calls = [] }: Answer): string[] {
  return [
    text,
    ...turns.flatMap(({ input, answer }) => [textOf(input), ...wordsOf(answer)]),
    ...tool_calls.flatMap(({ name, arguments: given, result = "", error = "" }) => [
      name,
      textOf(given),
      textOf(result),
      error,
    ]),
  ];
}

function wordsOfMessage(message: Message): string[] {
  const calls = message.role === "assistant" ? (message.tool_calls ?? []) : [];
  return [message.content, ...calls.flatMap(({ function: call }) => [call.name, call.arguments])];
}

export interface SearchResult {
  readonly lines: readonly CaseLine[];
  /** Set when time ran out after this many cases. */
  readonly searched?: number;
}

/** Searches a run's texts, for a limited time at each call, and keeps as many as fit for the next search. */
export class CaseSearch {
  readonly #lines: readonly CaseLine[];
  readonly #blocks = new Map<number, string[]>();
  #charactersLeft = mostCharacters;
  #ahead?: Promise<void>;
  #current = { words: "", next: 0, found: [] as CaseLine[] };

  constructor(lines: readonly CaseLine[]) {
    this.#lines = lines;
  }

  /** Asked for the same words again, it goes on from where it stopped. */
  find(run: RunFile, words: string): SearchResult {
    if (words !== this.#current.words) this.#current = { words, next: 0, found: [] };
    const current = this.#current;
    const holds = searchFor(words);
    const deadline = performance.now() + timeLimitMs;
    for (; current.next < this.#lines.length; current.next += casesPerBlock) {
      if (performance.now() > deadline) return { lines: current.found, searched: current.next };
      const lines = this.#lines.slice(current.next, current.next + casesPerBlock);
      const texts = this.#blocks.get(current.next) ?? this.#read(run, current.next);
      current.found.push(...lines.filter((_, index) => holds(texts[index] as string)));
    }
    return { lines: current.found };
  }

  /** Reads the texts between requests, so that the first search finds them ready. A failure is left for it to report. */
  readAhead(path: string): void {
    this.#ahead ??= this.#readAll(path).catch(() => undefined);
  }

  async #readAll(path: string): Promise<void> {
    for (let block = 0; block < this.#lines.length && this.#charactersLeft > 0; block += casesPerBlock) {
      await pause(1, undefined, { ref: false });
      if (this.#blocks.has(block)) continue;
      const run = RunFile.open(path);
      try {
        this.#read(run, block);
      } finally {
        run.close();
      }
    }
  }

  #read(run: RunFile, block: number): string[] {
    const lines = this.#lines.slice(block, block + casesPerBlock);
    const texts = textsOf(run, lines).map((texts, index) => searchable((lines[index] as CaseLine).id, texts));
    this.#charactersLeft -= texts.reduce((sum, { length }) => sum + length, 0);
    if (this.#charactersLeft > 0) this.#blocks.set(block, texts);
    return texts;
  }
}
