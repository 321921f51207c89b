/** How a step ends. A wrong answer is `ok`; an error is never a number. */
export type Outcome<T> = Ok<T> | Skipped | Failed;

export interface Ok<T> {
  readonly status: "ok";
  readonly value: T;
}

export interface Skipped {
  readonly status: "skipped";
  readonly reason: string;
}

export interface Failed {
  readonly status: "error";
  readonly message: string;
}

export const ok = <T>(value: T): Ok<T> => ({ status: "ok", value });
export const skipped = (reason: string): Skipped => ({ status: "skipped", reason });
export const failed = (message: string): Failed => ({ status: "error", message });
