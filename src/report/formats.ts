import { extname } from "node:path";
import { invalid } from "../core/errors.ts";
import type { RunReader } from "../core/run.ts";

/** Text comes in pieces, so that a report of any length takes little memory. */
export type ReportContent = Iterable<string> | Uint8Array;

type Renderer = (run: RunReader, notify: (message: string) => void) => ReportContent | Promise<ReportContent>;

interface ReportWriter {
  readonly ending: string;
  /** Set when it is no text, and so cannot go to a terminal. */
  readonly binary?: boolean;
  load(): Promise<Renderer>;
}

export const reportFormats = {
  json: { ending: ".json", load: async () => (await import("./json.ts")).json },
  jsonl: { ending: ".jsonl", load: async () => (await import("./json.ts")).jsonLines },
  csv: { ending: ".csv", load: async () => (await import("./csv.ts")).csv },
  md: { ending: ".md", load: async () => (await import("./markdown-report.ts")).markdown },
  junit: { ending: ".xml", load: async () => (await import("./junit.ts")).junit },
  xlsx: { ending: ".xlsx", binary: true, load: async () => (await import("./xlsx.ts")).xlsx },
  png: { ending: ".png", binary: true, load: async () => (await import("./png.ts")).png },
  html: { ending: ".html", load: async () => (await import("./html.ts")).html },
} satisfies Record<string, ReportWriter>;

export type ReportFormat = keyof typeof reportFormats;

export function isBinary(format: ReportFormat): boolean {
  return (reportFormats[format] as ReportWriter).binary === true;
}

/** The format that a file's ending stands for. */
export function formatOf(file: string): ReportFormat {
  const formats = Object.entries(reportFormats);
  const found = formats.find(([, { ending }]) => ending === extname(file).toLowerCase());
  if (found) return found[0] as ReportFormat;
  const endings = formats.map(([, { ending }]) => ending).join(", ");
  throw invalid("cannot tell a report's format from this name", { file, fix: `end it with one of ${endings}` });
}

export async function renderReport(
  format: ReportFormat,
  run: RunReader,
  notify: (message: string) => void,
): Promise<ReportContent> {
  const render: Renderer = await reportFormats[format].load();
  return render(run, notify);
}
