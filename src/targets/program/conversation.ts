import { tooLarge } from "../../core/failed-reply.ts";
import type { JsonObject } from "../../core/json.ts";
import { Child, type Ending, type Launch } from "./child.ts";
import { isChatter, messageIn } from "./protocol.ts";

/** One step's request to a program. */
export interface Request {
  readonly number: number;
  readonly line: string;
  /** In seconds. */
  readonly timeout: number;
  readonly signal: AbortSignal;
  /** It was in flight with others when a process died or hung, so it now gets a process to itself. */
  alone: boolean;
  sent(): void;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

export interface Reply {
  readonly message: JsonObject;
  /** Null when the program's start-up cannot be told from its time to answer. */
  readonly seconds: number | null;
}

/** How a program starts: it says when it is ready, or else its first request is allowed this many more seconds. */
export type StartUp = "announced" | number;

interface Flight {
  readonly request: Request;
  /** Absent when it was sent before the program showed that it was ready. */
  sent?: number;
  timer?: NodeJS.Timeout;
  overdue?: boolean;
}

export interface Aftermath extends Ending {
  readonly output: string;
  readonly unanswered: readonly Request[];
  /** It was killed because every request in flight was overdue. */
  readonly hung: boolean;
  /** How long it lived, in seconds. */
  readonly lived: number;
}

/** An import that takes longer than this is taken to hang. */
const longestStartUp = 900;
const longestTimer = 2 ** 31 - 1;

/** One life of a program: the requests in flight in it, and their clocks. */
export class Conversation {
  readonly ended: Promise<Aftermath>;
  /** What this life has shown of how the program starts. Absent until it is ready or has replied. */
  learnt: StartUp | undefined;
  readonly #child: Child;
  readonly #expected: StartUp;
  readonly #onRoom: () => void;
  readonly #flights = new Map<string, Flight>();
  readonly #born = performance.now();
  #patienceOver = false;
  #hung = false;
  #over = false;

  /** `onRoom` is called whenever it may accept a request that it did not before. */
  constructor(launch: Launch, expected: StartUp, onRoom: () => void) {
    this.#child = new Child(
      launch,
      (line) => this.#hear(line),
      (outline, ended) => this.#refuse(outline, ended),
    );
    this.#expected = expected;
    this.#onRoom = onRoom;
    const patience = setTimeout(
      () => this.#losePatience(),
      1000 * (expected === "announced" ? longestStartUp : expected),
    );
    this.ended = this.#child.ended.then((ending) => {
      this.#over = true;
      const flights = [...this.#flights.values()];
      for (const timer of [patience, ...flights.map((flight) => flight.timer)]) clearTimeout(timer);
      const unanswered = flights.map((flight) => flight.request);
      return { ...ending, output: this.#child.output, unanswered, hung: this.#hung, lived: secondsSince(this.#born) };
    });
  }

  accepts(request: Request): boolean {
    const ready = this.learnt !== undefined;
    if (this.#over || this.#hung || (!ready && this.#expected === "announced")) return false;
    const [oldest] = this.#flights.values();
    if (oldest === undefined) return true;
    // The first request goes by itself, so that it alone bears the start-up.
    return (ready || this.#patienceOver) && !request.alone && !oldest.request.alone && !oldest.overdue;
  }

  send(request: Request): void {
    const flight: Flight = { request, sent: this.learnt === undefined ? undefined : performance.now() };
    this.#flights.set(String(request.number), flight);
    this.#startClock(flight);
    this.#child.send(request.line);
  }

  async stop(): Promise<void> {
    if (this.#flights.size > 0) this.#child.kill();
    else this.#child.stop();
    await this.ended;
  }

  #hear(line: string): boolean {
    const message = messageIn(line);
    if (message === undefined || this.#hung) return false;
    const flight = this.#flights.get(String(message.request));
    if (flight && !isChatter(message)) this.#land(flight, message);
    else if (message.ready === true && this.learnt === undefined) this.#greet();
    else return false;
    this.#onRoom();
    return true;
  }

  /** Fails the request whose reply is over the size limit. The process and its other requests go on. */
  #refuse(outline: string, ended: boolean): void {
    const message = messageIn(outline);
    // Until its end, a line without an answer may still turn out to be a log entry.
    if (message === undefined || isChatter(message) || !(ended || "answer" in message)) return;
    this.#hear(JSON.stringify({ request: message.request, error: tooLarge }));
  }

  #greet(): void {
    this.learnt = "announced";
    for (const flight of this.#flights.values()) {
      flight.sent = performance.now();
      this.#startClock(flight);
    }
  }

  #land(flight: Flight, message: JsonObject): void {
    const { request, sent, overdue } = flight;
    this.learnt ??= secondsSince(this.#born);
    clearTimeout(flight.timer);
    this.#flights.delete(String(request.number));
    // A program may take requests one at a time, and then the later ones have only been queueing until now.
    for (const other of this.#flights.values()) if (other.request.number > request.number) this.#startClock(other);
    const stated = typeof message.seconds === "number" && message.seconds >= 0 ? message.seconds : undefined;
    const late = overdue || (stated !== undefined && stated > request.timeout);
    if (late) request.reject(new Error(withOutput(timedOut(request), this.#child.output)));
    else request.resolve({ message, seconds: stated ?? (sent === undefined ? null : secondsSince(sent)) });
    this.#killIfHung();
  }

  #startClock(flight: Flight): void {
    const allowance = this.learnt === undefined && this.#expected !== "announced" ? this.#expected : 0;
    const expire = (): void => {
      flight.overdue = true;
      this.#killIfHung();
    };
    clearTimeout(flight.timer);
    flight.overdue = false;
    flight.timer = setTimeout(expire, Math.min(1000 * (flight.request.timeout + allowance), longestTimer));
  }

  /** An overdue request lets no new one in, but those in flight get their time before the process is killed. */
  #killIfHung(): void {
    if (this.#flights.size > 0 && [...this.#flights.values()].every((flight) => flight.overdue)) this.#giveUp();
  }

  #losePatience(): void {
    this.#patienceOver = true;
    if (this.learnt === undefined && this.#expected === "announced") this.#giveUp();
    else this.#onRoom();
  }

  #giveUp(): void {
    this.#hung = true;
    this.#child.kill();
  }
}

export function timedOut(request: Request): string {
  return `timed out after ${request.timeout} s (--timeout allows more)`;
}

export function withOutput(message: string, output: string): string {
  return output ? `${message}; it last printed:\n${output}` : message;
}

function secondsSince(moment: number): number {
  return (performance.now() - moment) / 1000;
}
