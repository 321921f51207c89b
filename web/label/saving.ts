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
  readonly busy: boolean;
  /** It is kept, through reloads, until it is saved or discarded. */
  readonly unsaved?: PendingGrade;
  /** Whether the grade was saved. */
  save(grade: PendingGrade): Promise<boolean>;
  discard(): void;
}

const patienceMs = 20_000;

export function useSaving(): Saving {
  const [pending, setPending] = useTabState<PendingGrade>("pending grade");
  const [busy, setBusy] = useState(false);
  // State lags by a render, within which a second press can come.
  const sending = useRef(false);

  async function save({ label, name }: PendingGrade): Promise<boolean> {
    if (sending.current) return false;
    sending.current = true;
    setBusy(true);
    setPending({ label, name });
    try {
      await request("label", { method: "PUT", body: JSON.stringify(label), signal: AbortSignal.timeout(patienceMs) });
      setPending(undefined);
      return true;
    } catch (failure) {
      setPending({ label, name, error: messageOf(failure) });
      return false;
    } finally {
      sending.current = false;
      setBusy(false);
    }
  }

  return { busy, unsaved: busy ? undefined : pending, save, discard: () => setPending(undefined) };
}
