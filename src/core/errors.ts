/** Where something stands in a user's file. Lines count from 1. */
export interface Place {
  readonly file: string;
  readonly line?: number;
}

/** One thing wrong with a user's input: what, where and how to fix it. */
export interface Problem extends Partial<Place> {
  readonly severity: "error" | "warning";
  /** The id of the case concerned. */
  readonly id?: string;
  readonly message: string;
  readonly fix?: string;
}

/** The command, the suite or the cases are wrong, and nothing was run. */
export class InvalidInput extends Error {
  override readonly name = "InvalidInput";
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(describeProblem).join("\n"));
    this.problems = problems;
  }
}

/** Every further call would fail the same way (a bad key, a full disk), so the run stops and can be resumed. */
export class StopRun extends Error {
  override readonly name = "StopRun";
}

export function invalid(message: string, rest: Omit<Problem, "severity" | "message"> = {}): InvalidInput {
  return new InvalidInput([{ severity: "error", ...rest, message }]);
}

/** The problems of an `InvalidInput`, so that work can go on and list them all. Any other error is thrown again. */
export function problemsOf(error: unknown): readonly Problem[] {
  if (error instanceof InvalidInput) return error.problems;
  throw error;
}

export function describePlace({ file, line }: Partial<Place>): string {
  if (file === undefined) return "";
  return line === undefined ? file : `${file}:${line}`;
}

function describeProblem(problem: Problem): string {
  const head = [describePlace(problem), problem.id, problem.message].filter(Boolean).join("  ");
  return problem.fix ? `${head}\n  ${problem.fix}` : head;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code: unknown = error instanceof Object && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}
