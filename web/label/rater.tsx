import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../src/core/errors.ts";
import { count } from "../../src/core/wording.ts";
import type { Claim } from "../../src/viewer/labelling.ts";
import { isName, longestName } from "../../src/viewer/raters.ts";
import { request } from "../data.ts";
import { Notice } from "../parts/states.tsx";

interface RaterFormProps {
  readonly suggested?: string;
  /** Those who have labels on this run. */
  readonly raters: readonly string[];
  readonly onChoose: (rater: string) => void;
}

/** Stands in place of the answers, so that no grade is given while a name is missing or half typed. */
export function RaterForm({ suggested = "", raters, onChoose }: RaterFormProps): JSX.Element {
  const [name, setName] = useState(suggested);
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.select();
  }, []);
  function submit(event: Event): void {
    event.preventDefault();
    if (isName(name)) onChoose(name);
  }
  return (
    <form class="card asking" aria-label="Who is labelling?" onSubmit={submit}>
      <h2>Who is labelling?</h2>
      <p class="quiet">Each grade is saved under this name, which this browser remembers. Initials will do.</p>
      <div class="row">
        <input
          ref={box}
          aria-label="Rater"
          placeholder="Your name"
          maxLength={longestName}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <button type="submit" class="button primary" aria-disabled={!isName(name)}>
          Start
        </button>
      </div>
      {raters.some(isName) && (
        <div class="row">
          <span class="quiet">Or go on as</span>
          {raters.filter(isName).map((rater) => (
            <button key={rater} type="button" class="button" onClick={() => onChoose(rater)}>
              <bdi>{rater}</bdi>
            </button>
          ))}
        </div>
      )}
    </form>
  );
}

interface UnnamedProps {
  readonly labels: number;
  readonly claim: Claim;
  readonly onClaimed: () => void;
  readonly onDeclined: () => void;
}

export function UnnamedLabels({ labels, claim, onClaimed, onDeclined }: UnnamedProps): JSX.Element {
  const [error, setError] = useState<string>();
  const send = (): Promise<void> =>
    request("claim", { method: "PUT", body: JSON.stringify(claim) }).then(onClaimed, (failure) =>
      setError(messageOf(failure)),
    );
  return (
    <section class="card asking" aria-label="Labels without a name">
      <h2>The file has {count(labels, "label")} without a name</h2>
      <p class="quiet">
        Labels that are yours take the name <bdi>{claim.rater}</bdi>. Where you graded an answer twice, the later grade
        stands.
      </p>
      {error && <Notice alert text={error} />}
      <div class="row">
        {/* The second half of a double click was meant for the button that stood here before. */}
        <button type="button" class="button" onClick={({ detail }) => detail < 2 && send()}>
          All mine
        </button>
        <button type="button" class="button" onClick={({ detail }) => detail < 2 && onDeclined()}>
          Not mine, or not sure
        </button>
      </div>
    </section>
  );
}
