import { randomUUID } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import { Columns } from "../../cases/columns.ts";
import { readCases } from "../../cases/read.ts";
import type { ColumnOptions } from "../../cases/source.ts";
import type { Case } from "../../core/case.ts";
import { InvalidInput, invalid, type Problem } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import type { FileRecord, RecordSource } from "../../core/record.ts";
import { isError } from "../../engine/session.ts";
import { shownPath } from "../../io/paths.ts";
import { readRecords } from "../../io/records.ts";
import { writeAtomically } from "../../io/write.ts";
import type { Suite } from "../../suite/load.ts";
import { caseWriter } from "./case-files/index.ts";
import type { Content } from "./case-files/writer.ts";
import type { Draft } from "./drafting/method.ts";
import { type Holdings, rowsOf } from "./drafting/rows.ts";

type Source = RecordSource & ColumnOptions;

/** Where drafts go, and what to do with a file that is there. */
export interface Destination {
  /** A JSON Lines, JSON, YAML, CSV or xlsx file. */
  readonly out: string;
  /** Keeps the file's cases, and drafts only what the counts still lack. */
  readonly append?: boolean;
  /** Replaces the file. */
  readonly force?: boolean;
}

/** A file of cases, as it stands now. */
export interface CaseFile extends Holdings {
  add(drafts: readonly Draft[]): Promise<void>;
}

export async function openCaseFile(suite: Suite, { out, append, force }: Destination): Promise<CaseFile> {
  const file = shownPath(out);
  const writer = await caseWriter(file);
  const found = statSync(file, { throwIfNoEntry: false });
  if (found?.isDirectory()) throw invalid("this is a folder", { file, fix: "give --out a file's name" });
  if (found?.size && !append && !force) {
    throw invalid("this file exists", {
      file,
      fix: "--append adds what the counts still lack, and --force replaces it",
    });
  }
  const extending = Boolean(found?.size && append);
  const source = sourceOf(file, suite);
  const held = extending ? await read(source, suite) : { cases: [], records: [] };
  return {
    ...held,
    async add(drafts) {
      const rows = rowsOf(drafts, held, source);
      if (!extending) return writeAtomically(file, writer.create(rows));
      const columns = new Columns(source);
      const isHeader = (name: string): boolean => columns.isHeader(name);
      const content = await writer.extend({ ...source, isHeader, notify: suite.resources.notify }, rows);
      if (await readsAs(content, source, held.cases.length + rows.length, suite)) return writeAtomically(file, content);
      throw invalid("cases cannot be added to a file of this layout, so it was left as it is", { file });
    },
  };
}

/** The file as the suite reads it if it is one of its own, or else as `--cases` would. */
function sourceOf(file: string, { config, resources }: Suite): Source {
  const isThisFile = (source: unknown): boolean =>
    isObject(source) && typeof source.file === "string" && resolve(resources.folder, source.file) === resolve(file);
  const own = [config.cases].flat().find(isThisFile) as Source | undefined;
  const { fields, optionalFields, keep }: ColumnOptions = isObject(config.cases) ? (config.cases as ColumnOptions) : {};
  return { fields, optionalFields, keep, ...own, file };
}

async function read(source: Source, { resources: { env, secrets } }: Suite): Promise<Holdings> {
  const problems: Problem[] = [];
  const ignore = (): void => undefined;
  const options = { notify: ignore, onProblem: (problem: Problem) => void problems.push(problem) };
  const columns = new Columns(source);
  const records: FileRecord[] = [];
  for await (const record of readRecords(source, { ...options, isHeader: (name) => columns.isHeader(name) })) {
    records.push(record);
  }
  const cases: Case[] = [];
  const context = { ...options, env, secrets, offline: true, resolve: shownPath, progress: ignore, onRevision: ignore };
  for await (const placed of readCases(records.length > 0 ? [{ ...source, records }] : [], context)) {
    cases.push(placed.case);
  }
  if (problems.some(isError)) throw new InvalidInput(problems.filter(isError));
  return { cases, records };
}

/** A reviewer's work is at stake, so the new content is read back before it replaces theirs. */
async function readsAs(content: Content, source: Source, count: number, suite: Suite): Promise<boolean> {
  const file = join(tmpdir(), `bareme-${randomUUID()}${extname(source.file)}`);
  try {
    await writeAtomically(file, content, { isPrivate: true });
    return (await read({ ...source, file }, suite)).cases.length === count;
  } catch (error) {
    if (error instanceof InvalidInput) return false;
    throw error;
  } finally {
    rmSync(file, { force: true });
  }
}
