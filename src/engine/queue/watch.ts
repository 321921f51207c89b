import { messageOf } from "../../core/errors.ts";
import { count } from "../../core/wording.ts";
import type { Link } from "./link.ts";
import type { QueuePerformer } from "./performer.ts";
import { queueName } from "./protocol.ts";
import { beatSeconds, type Member, type Roster } from "./roster.ts";

/** Workers that are started with their coordinator, or that Redis has just forgotten, need a moment to sign. */
const graceSeconds = 3;
const longestOutageSeconds = 300;

export interface Watch {
  readonly link: Link;
  readonly roster: Roster;
  readonly queue: string;
  readonly concurrency: number;
  readonly performer: QueuePerformer;
  say(message: string): void;
}

/** Tells a coordinator's user who is working, and stops the run once nobody can. Returns how to end the watch. */
export function watchWorkers({ link, roster, queue, concurrency, performer, say }: Watch): () => void {
  const fail = (reason: string): void => performer.fail(reason);
  const outage = setTimeout(
    () => fail(`the queue at ${link.address} has been out of reach for ${longestOutageSeconds / 60} minutes`),
    longestOutageSeconds * 1000,
  );
  const told = new Set<string>();
  const sayOnce = (message: string): void => {
    if (!told.has(message)) say(message);
    told.add(message);
  };
  let goneBefore: ReadonlySet<string> | undefined;
  let listening: number | undefined;
  let beatsAlone = 0;

  function see(others: readonly Member[]): void {
    outage.refresh();
    const workers = others.filter(({ role, terms }) => role === "worker" && queueName(terms) === queue);
    const live = workers.filter(({ stopped }) => !stopped);
    goneBefore ??= new Set(workers.filter(({ stopped }) => stopped).map(({ name }) => name));
    const farewells = workers.filter(({ name, stopped }) => stopped && !goneBefore?.has(name));
    for (const { name, stopped } of farewells) sayOnce(`The worker ${name} has stopped: ${stopped}`);

    beatsAlone = live.length > 0 ? 0 : beatsAlone + 1;
    const deserted = live.length === 0;
    if (deserted && (beatsAlone * beatSeconds < graceSeconds || !performer.busy)) return;
    if (deserted && farewells[0]) fail(`the last worker has stopped: ${farewells[0].stopped}`);
    else if (deserted && performer.windingDown) performer.abort();
    else if (live.length !== listening) say(describe(live, concurrency, link.address));
    listening = live.length;
  }

  roster.watch(see).catch((error) => fail(`the queue at ${link.address} failed: ${messageOf(error)}`));
  return () => clearTimeout(outage);
}

function describe(workers: readonly Member[], concurrency: number, address: string): string {
  if (workers.length === 0) {
    return `No worker is listening for this suite. The run waits for one: bareme worker SUITE --queue ${address}`;
  }
  const places = workers.reduce((sum, worker) => sum + worker.concurrency, 0);
  const unused = places > concurrency ? `, of which this run's --concurrency uses ${concurrency}` : "";
  return `${count(workers.length, "worker is", "workers are")} listening, for ${count(places, "step")} at once${unused}.`;
}
