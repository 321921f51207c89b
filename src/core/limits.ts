import type { Limiter } from "./limiter.ts";

/** Spaces the use of an allowance. */
export interface Pacer {
  /** Books `amount`, and gives the seconds to wait before using it. */
  book(amount: number): number | Promise<number>;
  /** Corrects an earlier booking by what was really used. */
  correct(difference: number): void;
}

/** Keeps models' limits where several processes draw on them, by name. Without it, they are this process's own. */
export interface SharedLimits {
  limiter(name: string, size: number): Pick<Limiter, "run">;
  pacer(name: string, perMinute: number): Pacer;
}
