import { type FieldName, knownField } from "../core/case-field.ts";
import { keysNamed, usualNames } from "../core/column-names.ts";
import { valueAt } from "../core/json.ts";
import { nameKey, nearest } from "../core/names.ts";
import type { FileRecord } from "../core/record.ts";
import { namesKnownFailure } from "../text/known-failure.ts";
import { type Column, type Fault, isAmong, isSame, rootOf } from "./column.ts";
import { type DialogueColumns, findDialogue } from "./dialogue-columns.ts";
import { type ColumnUse, type ExpectedColumns, findExpected, referenceLine } from "./expected-columns.ts";
import { harmlessBeside, nearMiss, unknownName } from "./near-miss.ts";
import { abridged } from "./problem-list.ts";
import type { ColumnOptions } from "./source.ts";
import { columnsNamed, usualInput, wrappedPaths } from "./usual-columns.ts";

const toolFields = ["expect_tools", "forbid_tools"] as const;
const unused: ColumnUse = { shown: [], read: [], gradesSources: true };

/** How to read the records that have one set of keys. */
export interface Layout extends ExpectedColumns {
  readonly known: Readonly<Partial<Record<FieldName, Column>>>;
  readonly dialogue: DialogueColumns;
  /** Whether `fields` names the question's column. */
  readonly mapsInput: boolean;
  /** Whether a question that is a list of chat messages stays that list. */
  readonly keepsInput: boolean;
  /** Whether these records are the recorded answers too. */
  readonly isRecorded: boolean;
  /** Sorted by name. */
  readonly others: readonly (readonly [name: string, column: Column])[];
  /** The names of those whose blank cells are read as empty text. */
  readonly mayBeBlank: readonly string[];
  readonly faults: readonly Fault[];
  /** Whether a fault already explains why there is no input. */
  readonly inputMisspelt: boolean;
  /** Alpaca's `instruction`, when it stands beside the input and nothing uses it. */
  readonly unusedInstruction?: string;
}

/** Bounds memory when every record has keys of its own. */
const mostLayouts = 1000;

/** The columns of one source of cases. */
export class Columns {
  readonly #mapping: ReadonlyMap<string, string>;
  readonly #kept: ReadonlySet<string>;
  readonly #mayBeBlank: ReadonlySet<string>;
  readonly #layouts = new Map<string, Layout>();
  /** The entries of `fields` that no record has borne out so far. */
  readonly #unmet: Map<string, string>;
  readonly #names = new Set<string>();
  readonly use: ColumnUse;
  #hasInput = false;

  constructor({ fields = {}, optionalFields = {}, keep = [], mayBeBlank = [] }: ColumnOptions, use = unused) {
    this.use = { ...use, kept: keep };
    const entries = Object.entries(fields);
    this.#mapping = new Map([...Object.entries(optionalFields), ...entries]);
    this.#unmet = new Map(entries);
    this.#kept = new Set(keep.map(nameKey));
    this.#mayBeBlank = new Set(mayBeBlank.map(nameKey));
  }

  /** Whether every column named under `fields` has been found. */
  get complete(): boolean {
    return this.#unmet.size === 0;
  }

  get hasInput(): boolean {
    return this.#hasInput;
  }

  /** Whether a cell with this text marks a table's header row. */
  isHeader(name: string): boolean {
    const names = ["turns", "turn", "messages", ...(this.use.hasUser ? ["goal"] : []), ...this.#mapping.values()];
    return knownField(name) !== undefined || names.some((path) => isSame(path, name));
  }

  layoutOf({ values }: FileRecord): Layout {
    const keys = Object.keys(values);
    for (const [name, path] of this.#unmet) {
      if (find(keys, path)?.read(values) !== undefined) this.#unmet.delete(name);
    }
    const wrapped = wrappedPaths(values);
    const signature = [...keys, ...wrapped].join("\0");
    let layout = this.#layouts.get(signature);
    if (!layout) {
      layout = this.#lay(keys, wrapped);
      if (this.#layouts.size < mostLayouts) {
        this.#layouts.set(signature, layout);
        for (const key of keys) this.#names.add(key);
      }
    }
    const { input } = layout.known;
    const { turns, messages, goal } = layout.dialogue;
    this.#hasInput ||= (input ?? turns ?? messages ?? goal)?.read(values) !== undefined;
    return layout;
  }

  /** What is wrong with the source as a whole, once all its records have been seen. */
  faults(): Fault[] {
    const names = [...this.#names];
    const columns = `its columns are ${abridged(names, names.length, 20)}`;
    const faults = [...this.#unmet].map(([name, path]): Fault => {
      if (knownField(path) && find(names, name)) {
        const message = `the mapping "${name}: ${path}" under fields is the wrong way round`;
        return { message, fix: `write fields: { ${path}: ${name} }` };
      }
      const likely = nearest(path, names);
      const message = `has no "${path}", which fields gives for ${name}`;
      return { message, fix: likely === undefined ? columns : `did you mean "${likely}"?` };
    });
    const layouts = [...this.#layouts.values()];
    for (const { known, outranked } of layouts) {
      const past = outranked.find((path) => layouts.some((other) => other.known.reference?.path === path));
      if (past === undefined) continue;
      const message = `some cases have "${known.reference?.path}" beside "${past}", and others only "${past}", which may be a past answer`;
      faults.push({ message, fix: `say which is the right answer: ${referenceLine(known.reference?.path)}` });
      break;
    }
    const explained = [...this.#unmet].flat().some((name) => knownField(name) === "input");
    const misspelt = layouts.some((layout) => layout.inputMisspelt);
    if (this.#hasInput || explained || misspelt) return faults;
    const fix = `name one "question" or "input", or give it in the suite, as in cases: { file: …, fields: { input: COLUMN } }; ${columns}`;
    return [...faults, { message: "has no column for the question", fix }];
  }

  #asks(key: string): boolean {
    const isNamed = knownField(key) === "input" || keysNamed([key], usualNames.input).length > 0;
    return isNamed && !this.#kept.has(nameKey(key));
  }

  #lay(keys: readonly string[], wrapped: readonly string[]): Layout {
    const known: Partial<Record<FieldName, Column>> = {};
    const others = new Map<string, Column>();
    const faults: Fault[] = [];
    const mapped = new Set<FieldName>();
    const taken = new Set<string>();
    const unknown: string[] = [];
    const claim = (field: FieldName, column: Column): void => {
      const rival = known[field];
      if (rival) faults.push(twoClaims(field, rival.path, column.path));
      else known[field] = column;
    };

    for (const [name, path] of this.#mapping) {
      const [field, column] = [knownField(name), find(keys, path)];
      if (field) mapped.add(field);
      if (!column) continue;
      taken.add(column.path);
      if (field) claim(field, column);
      else others.set(name, column);
      if (!field && !this.#kept.has(nameKey(name))) unknown.push(name);
    }
    for (const key of keys) {
      if (taken.has(key) || others.has(key.trim())) continue;
      const field = knownField(key);
      const kept = this.#kept.has(nameKey(key));
      // The question cannot be an ordinary field, unless another column gives it.
      const isQuestion = field === "input" && keys.every((other) => other === key || !this.#asks(other));
      if (field && (!kept || isQuestion) && !mapped.has(field)) claim(field, columnAt(key));
      else others.set(key.trim(), columnAt(key));
      if (!field && !kept) unknown.push(key);
      if (kept && namesKnownFailure(key)) faults.push(cannotBeKept(key));
    }

    const free = new Map([...others].filter(([name]) => !this.#kept.has(nameKey(name))));
    for (const path of wrapped) {
      if (!this.#kept.has(nameKey(rootOf(path)))) free.set(path, { path, read: (values) => valueAt(values, path) });
    }
    if (!mapped.has("input")) {
      // ARC's question is an object that holds its choices too.
      const usual = known.input ? free.has("question.choices") && free.get("question.stem") : usualInput(free);
      if (usual) known.input = usual;
      if (usual && !isAmong(this.use.shown, usual)) others.delete(usual.path.trim());
    }
    for (const field of toolFields) {
      const [usual] = this.use.gradesTools && !mapped.has(field) ? columnsNamed(free, usualNames[field]) : [];
      const own = known[field];
      if (usual) claim(field, usual);
      // A scorer of the user's own may look for it among the fields.
      else if (own && !this.use.gradesTools && isAmong(this.use.read, own)) others.set(own.path.trim(), own);
    }
    const { reference, conflicts, ...expected } = findExpected(keys, known, mapped.has("reference"), free, this.use);
    faults.push(...conflicts);
    if (reference) known.reference = reference;
    else delete known.reference;
    if (expected.former.without) others.set(expected.former.without, expected.former.reference as Column);

    let inputMisspelt = false;
    for (const name of unknown) {
      if (expected.assertions.some(({ path }) => path === name)) continue;
      // Public datasets say in `source` where a question comes from.
      if (nameKey(name) === "source" && reference !== expected.former.reference && !this.use.gradesSources) continue;
      const likely = nearMiss(name);
      const field = likely === undefined ? undefined : knownField(likely);
      if (!likely || !field || mapped.has(field) || (known[field] && harmlessBeside.has(field))) continue;
      if (field.endsWith("_tools") && !isSlipForTools(name, this.use)) continue;
      inputMisspelt ||= field === "input";
      faults.push(unknownName(name, likely));
    }
    const mayBeBlank = [...others.keys()].filter((name) => this.#mayBeBlank.has(nameKey(name)));
    const sorted = [...others].sort(([a], [b]) => (a < b ? -1 : 1));
    const isUnused = (column: Column): boolean => !isAmong([...this.use.shown, ...this.use.read], column);
    const instruction = columnsNamed(free, ["instruction"]).find(
      (one) => one.path !== known.input?.path && isUnused(one),
    );
    const unusedInstruction = mapped.has("input") || this.use.recorded ? undefined : instruction?.path;
    const inputPath = known.input?.path;
    return {
      known,
      dialogue: findDialogue(free, [...this.#mapping.keys()], this.use),
      mapsInput: mapped.has("input"),
      keepsInput: this.use.takesMessages === true || (inputPath !== undefined && this.#kept.has(nameKey(inputPath))),
      isRecorded: this.use.recorded !== undefined,
      others: sorted,
      mayBeBlank,
      faults,
      inputMisspelt,
      unusedInstruction,
      ...expected,
    };
  }
}

/** Where no scorer grades tools, such a column is one that `verify` only warns of. */
function isSlipForTools(name: string, { gradesTools, shown, read }: ColumnUse): boolean {
  const honest = [...usualNames.expect_tools, ...usualNames.forbid_tools, ...shown, ...read];
  return gradesTools === true && keysNamed([name], honest).length === 0;
}

/** A mark is stored as an ordinary field, so a kept column of that name would lift the gates all the same. */
function cannotBeKept(column: string): Fault {
  return {
    message: `"${column}" leaves cases out of the gates, and so cannot be listed under keep`,
    fix: `rename it, in the file or in the suite: cases: { file: …, fields: { note: ${column} } }`,
  };
}

function twoClaims(field: FieldName, first: string, second: string): Fault {
  return {
    message: `both "${first}" and "${second}" give the field ${field}`,
    fix: `remove one, or choose in the suite: cases: { file: …, fields: { ${field}: ${first} } }`,
  };
}

const columnAt = (key: string): Column => ({ path: key, read: (values) => values[key] });

/** The key of this name, however it is spelt, or else a path that starts at one of the keys. */
function find(keys: readonly string[], path: string): Column | undefined {
  const key = keys.includes(path) ? path : keys.find((other) => isSame(other, path));
  if (key !== undefined) return columnAt(key);
  const root = /[^$.[\]]+/.exec(path)?.[0];
  return root === undefined || keys.includes(root) ? { path, read: (values) => valueAt(values, path) } : undefined;
}
