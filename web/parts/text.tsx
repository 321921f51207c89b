import type { ComponentChild, JSX } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { joined, type Passage } from "../../src/report/pages/passages.ts";
import { languageOf, unmasked } from "../words.ts";
import { Markdown } from "./markdown.tsx";

const tags = { required: "mark", forbidden: "mark", removed: "del", added: "ins" } as const;

/** A user's or a model's text, exactly as it was written. */
export function Text({ text }: { text: string | readonly Passage[] }): JSX.Element {
  const passages = typeof text === "string" ? [{ text }] : text;
  const whole = joined(passages);
  if (whole.trim() === "") return <p class="quiet">Empty</p>;
  return (
    <div class="text" dir="auto" lang={languageOf(whole)}>
      {passages.map(({ text, mark }, index) => {
        if (mark === undefined) return tied(unmasked(text));
        const Tag = tags[mark];
        return (
          <Tag key={index} class={mark} title={mark}>
            {unmasked(text)}
          </Tag>
        );
      })}
    </div>
  );
}

/** French sets a space before some signs, and a line must not break there. */
function tied(text: string): ComponentChild[] {
  return text.split(/( [?!:;»]|« )/).map((part, index) =>
    index % 2 === 1 ? (
      <span key={index} class="tied">
        {part}
      </span>
    ) : (
      part
    ),
  );
}

const markdownSigns = /\*\*[^*\n]+\*\*|^#{1,6} |^```|^\|.+\|$/m;
/** Past this, reading Markdown could hold the page up. */
const longestFormatted = 30_000;

/** An answer, formatted if it is Markdown and has no mark to show. The other form is a click away. */
export function Prose({ text }: { text: readonly Passage[] }): JSX.Element {
  const [formatted, setFormatted] = useState(text.every(({ mark }) => !mark));
  // A model caught in a loop can nest quotes or lists deeper than the stack goes.
  const [tooDeep] = useErrorBoundary();
  const whole = joined(text);
  if (tooDeep || whole.length > longestFormatted || !markdownSigns.test(whole)) return <Text text={text} />;
  return (
    <>
      <button type="button" class="link corner" onClick={() => setFormatted(!formatted)}>
        {formatted ? "Show as written" : "Show formatted"}
      </button>
      {formatted ? <Markdown text={unmasked(whole)} /> : <Text text={text} />}
    </>
  );
}

export function Excerpt({ text, quiet }: { text: string; quiet?: boolean }): JSX.Element {
  return (
    <span class={quiet ? "excerpt quiet" : "excerpt"} dir="auto" lang={languageOf(text)}>
      {unmasked(text)}
    </span>
  );
}

export function Code({ text }: { text: string }): JSX.Element {
  return <pre lang={languageOf(text)}>{unmasked(text)}</pre>;
}
