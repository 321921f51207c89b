import { extname } from "node:path";
import { knownField } from "../core/case-field.ts";
import { describePlace, InvalidInput, invalid, type Problem } from "../core/errors.ts";
import type { FileRecord, RecordSource } from "../core/record.ts";
import { readHead } from "./bytes.ts";
import type { Reader, Reading } from "./format.ts";

export interface RecordOptions {
  notify(message: string): void;
  /** The column names that the caller knows, for finding the header under title rows. By default, a case's fields. */
  isHeader?(name: string): boolean;
  /** Takes each bad line, and reading goes on. Without it, the first one is thrown. */
  onProblem?(problem: Problem): void;
}

interface FileFormat {
  readonly extensions: RegExp;
  /** How a file of this format starts, for one whose name does not tell. */
  readonly start: RegExp;
  /** Set when that start is proof, whatever the name says. */
  readonly binary?: boolean;
  load(): Promise<{ read: Reader }>;
}

const formats: readonly FileFormat[] = [
  {
    extensions: /^xls[xm]$/,
    start: /^(PK\cC\cD|\xd0\xcf\cQ\xe0)/,
    binary: true,
    load: () => import("./formats/xlsx.ts"),
  },
  { extensions: /^parquet$/, start: /^PAR1\cU/, binary: true, load: () => import("./formats/parquet.ts") },
  { extensions: /^(json[lc]?|ndjson)$/, start: /^\s*(\{|\[\s*[{\]])/, load: () => import("./formats/json.ts") },
  {
    extensions: /^ya?ml$/,
    start: /^(#.*[\r\n]+)*(---|- +\S+:|\w+:\s*\n\s*- )/,
    load: () => import("./formats/yaml.ts"),
  },
  { extensions: /^(csv|tsv|tab)$/, start: /^(?!\s*<)/, load: () => import("./formats/csv.ts") },
];

/** The rows or entries of a file in any format that Barème reads, each with its line. */
export async function* readRecords(source: RecordSource, options: RecordOptions): AsyncIterable<FileRecord> {
  const { read } = await (await formatOf(source.file)).load();
  yield* read({
    ...source,
    notify: options.notify,
    isHeader: options.isHeader ?? ((name) => knownField(name) !== undefined),
    onProblem: options.onProblem ?? stopAtErrors(options),
  });
}

async function formatOf(file: string): Promise<FileFormat> {
  const head = (await readHead(file)).toString("latin1", 0, 2048);
  const extension = extname(file).slice(1).toLowerCase();
  // Without the byte-order mark and the zeros of UTF-16, the marks that tell formats apart are the same in any encoding.
  const text = head.replace(/^[\xbb-\xff]+|\0/g, "");
  const format =
    formats.find(({ binary, start }) => binary && start.test(head)) ??
    formats.find(({ extensions }) => extensions.test(extension)) ??
    formats.find(({ start }) => start.test(text));
  if (format) return format;
  throw invalid("is HTML or XML, not a list of entries", { file, fix: "save it as CSV, xlsx, JSON Lines or YAML" });
}

function stopAtErrors({ notify }: RecordOptions): Reading["onProblem"] {
  return (problem) => {
    if (problem.severity === "error") throw new InvalidInput([problem]);
    notify(`${describePlace(problem)}  ${problem.message}`);
  };
}
