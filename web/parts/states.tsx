import type { ComponentChildren, JSX } from "preact";
import type { Loading } from "../data.ts";
import { capitalised } from "../format.ts";
import { links } from "../route.ts";
import { Icon } from "./icon.tsx";

/** Shows a view once it has loaded, and a spinner or the error until then. */
export function Loaded<T>({ view, children }: { view: Loading<T>; children: (data: T) => JSX.Element }): JSX.Element {
  const { data, error, locked, stale } = view;
  if (locked) return <Locked />;
  if (data === undefined) return error ? <Failure message={error} /> : <Waiting />;
  return (
    <div class="stack" aria-busy={stale}>
      {error && <Notice alert text={error} />}
      {children(data)}
    </div>
  );
}

export function Waiting(): JSX.Element {
  return (
    <div class="state waiting" role="status">
      <Icon name="spin" />
      Reading…
    </div>
  );
}

function Locked(): JSX.Element {
  return (
    <div class="state" role="alert">
      <Icon name="lock" />
      <h2>This viewer needs its token</h2>
      <p>
        <Sentence text="Open the whole address that `bareme view` printed, with its `?token=…`. It changes each time the viewer starts. Once it is opened, every page works in this browser." />
      </p>
      <p>
        <Sentence text="If someone else started this viewer, start your own with `bareme view`." />
      </p>
    </div>
  );
}

export function Failure({ message }: { message: string }): JSX.Element {
  return (
    <div class="state" role="alert">
      <Icon name="alert" />
      <h2>This cannot be shown</h2>
      <p>
        <Sentence text={message} />
      </p>
      <a class="button" href={links.runs()}>
        Back to the start
      </a>
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="state">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Notice({ text, alert }: { text: string; alert?: boolean }): JSX.Element {
  return (
    <p class="notice" role={alert ? "alert" : undefined}>
      <Icon name="alert" />
      <span>
        <Sentence text={text} />
      </span>
    </p>
  );
}

/** One of Barème's own messages, with its `commands` set as code. */
export function Sentence({ text }: { text: string }): JSX.Element {
  // A message may open with a name or a path, whose case must stay.
  const parts = (/^[a-z]+ /.test(text) ? capitalised(text) : text).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>;
}
