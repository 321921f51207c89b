import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../src/core/errors.ts";
import type { GivenLabel } from "../../src/viewer/labelling.ts";
import { request } from "../data.ts";
import { useTabState } from "./tab-state.ts";

/** A grade that the viewer has not confirmed. */
export interface PendingGrade {
  readonly label: GivenLabel;
  /** The grade as its button names it. */
  readonly name: string;
  readonly error?: string;
}

export interface Saving {
  /** The grade that is on its way. */
  readonly sending?: PendingGrade;
  /** It is kept, through reloads, until it is saved or discarded. */
  readonly unsaved?: PendingGrade;
  /** Whether the grade was saved. A correction is sent after the grade that it replaces. */
  save(grade: PendingGrade): Promise<boolean>;
  discard(): void;
}

const patienceMs = 20_000;

/** Resolves to the reason why the label was not saved, if it was not. */
function send(label: GivenLabel): Promise<string | undefined> {
  const init = { method: "PUT", body: JSON.stringify(label), signal: AbortSignal.timeout(patienceMs) };
  return request("label", init).then(() => undefined, messageOf);
}

export function useSaving(): Saving {
  const [pending, setPending] = useTabState<PendingGrade>("pending grade");
  const [busy, setBusy] = useState(false);
  const latest = useRef<Promise<unknown>>(Promise.resolve());

  async function save({ label, name }: PendingGrade): Promise<boolean> {
    setBusy(true);
    setPending({ label, name });
    const sent = latest.current.then(() => send(label));
    latest.current = sent;
    const error = await sent;
    if (latest.current === sent) {
      setPending(error === undefined ? undefined : { label, name, error });
      setBusy(false);
    }
    return error === undefined;
  }

  return { ...(busy ? { sending: pending } : { unsaved: pending }), save, discard: () => setPending(undefined) };
}
