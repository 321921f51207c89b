import { bearsOnAnswers } from "../core/gate.ts";
import { variantName } from "../core/variant.ts";
import { clip, count, grouped } from "../core/wording.ts";
import type { Row } from "../results/rows.ts";
import type { Summary } from "../results/summary.ts";
import { casesOfKind, countNews, describeCase, describeFix, isNews, lockCommand, lockIntro } from "./change.ts";
import { describeFailure, plainText, rooms } from "./failure.ts";
import { markdownFailure } from "./markdown.ts";
import { markdownReport } from "./markdown-report.ts";
import { describeGate, gateValue, verdictOf } from "./phrases.ts";
import { oneLine } from "./screen.ts";

/** GitHub drops the whole of a step's summary when it is larger than this. */
export const mostSummaryBytes = 1024 * 1024;

const mostGains = 20;
const cutNote = "The rest does not fit here. `bareme report RUN --format md` has it all.\n\n";

/** A run's verdict, figures, errors and failed cases, as far as they fit in `room` bytes. */
export function jobSummary(summary: Summary, room: number): string {
  const { failures, errors, repeats } = summary;
  const news = failures.filter(isNews);
  const unlisted = countNews(summary) - news.length;
  // One conversation may be the first of several groups, or a failure too.
  const withErrors = new Map(errors.flatMap(({ row }) => (row?.diagnosis === "error" ? [[row.id, row]] : [])));
  // One long conversation must not take the room of the failures after it.
  const failure = (row: Row): string => {
    const full = markdownFailure(row, repeats);
    return Buffer.byteLength(full) < room / (news.length + withErrors.size + 1)
      ? full
      : markdownFailure(row, repeats, rooms.screen);
  };
  const blocks = [
    ...markdownReport(summary, news.values(), failure),
    ...(withErrors.size > 0 ? ["## Conversations with an error\n\n", ...[...withErrors.values()].map(failure)] : []),
    ...(unlisted > 0 ? [`The run's reports hold ${count(unlisted, "more failed case")}.\n\n`] : []),
  ];
  return fitted(blocks, room);
}

/** As many blocks of Markdown as fit in `room` bytes. */
export function fitted(blocks: readonly string[], room: number): string {
  let left = room - cutNote.length;
  if (left < 0) return "";
  const fitting = blocks.filter((block) => {
    left -= Buffer.byteLength(block);
    return left >= 0;
  });
  return fitting.join("") + (fitting.length < blocks.length ? cutNote : "");
}

const escaped = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);

interface Annotation {
  readonly level: "error" | "warning" | "notice";
  readonly title: string;
  readonly text: string;
  readonly file?: string;
  readonly line?: number;
}

/**
 * The workflow commands that mark a run's cases. Only what blocks is an error, and an old failure gets no mark.
 * `pathOf` gives a file's path in the repository, if it has one.
 */
export function annotations(summary: Summary, pathOf: (file: string) => string | undefined): string {
  const cases = summary.failures.filter(isNews).map(
    (row): Annotation => ({
      level: row.blocks ? "error" : "warning",
      title: `${row.id}: ${describeCase(row.change)}`,
      text: plainText(describeFailure(row, rooms.screen), (value) => oneLine(clip(value, 500))),
      file: pathOf(row.file),
      line: row.line,
    }),
  );
  const all = [...cases, ...obstacles(summary), ...gains(summary)];
  const { variant } = summary;
  // Each variant of a matrix would repeat the others' warnings.
  const shown = variant
    ? all.flatMap((one) => (one.level === "error" ? { ...one, title: `${variantName(variant)}: ${one.title}` } : []))
    : all;
  return shown.map(workflowCommand).join("");
}

/** What blocks besides the cases that are marked. */
function obstacles(summary: Summary): Annotation[] {
  const { status, gates, failures, stopped } = summary;
  if (status === "passed") return [];
  const isShown = failures.some(({ blocks }) => blocks);
  const open = gates.filter(
    (gate) => gate.status !== "passed" && !(isShown && gate.status === "failed" && bearsOnAnswers(gate)),
  );
  if (stopped || (open.length === 0 && !isShown)) return [{ level: "error", title: status, text: verdictOf(summary) }];
  return open.map((gate) => ({
    level: "error",
    title: `${gate.status}: ${describeGate(gate)}`,
    text: [gateValue(gate, summary), ...(gate.reason?.split("\n") ?? [])].map(oneLine).join("\n"),
  }));
}

function gains(summary: Summary): Annotation[] {
  const [fixed, command] = [casesOfKind(summary, "fixed"), lockCommand(summary)];
  if (fixed.length === 0) return [];
  const lines = fixed.slice(0, mostGains).map((one) => `${one.id}: ${describeFix(one)}`);
  const text = [...lines, ...(command ? [`${lockIntro}: ${command}`] : [])].map(oneLine).join("\n");
  return [{ level: "notice", title: `${grouped(fixed.length)} fixed`, text }];
}

function workflowCommand({ level, title, text, file, line }: Annotation): string {
  const properties = Object.entries({ file, line: file && line, title: oneLine(title) })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${escaped(String(value), /[%\r\n:,]/g)}`);
  return `::${level} ${properties.join(",")}::${escaped(text, /[%\r\n]/g)}\n`;
}
