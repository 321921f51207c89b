import type { ComponentChild, JSX } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { joined, type TextSegment } from "../../src/report/pages/segments.ts";
import { escapeBidi, languageOf } from "../format.ts";
import { Markdown } from "./markdown.tsx";

const tags = { required: "mark", forbidden: "mark", removed: "del", added: "ins" } as const;

/** A user's or a model's text, exactly as it was written. */
export function Text({ text }: { text: string | readonly TextSegment[] }): JSX.Element {
  const segments = typeof text === "string" ? [{ text }] : text;
  const whole = joined(segments);
  if (whole.trim() === "") return <p class="quiet">Empty</p>;
  return (
    <div class="text" dir="auto" lang={languageOf(whole)}>
      {segments.map(({ text, mark }, index) => {
        if (mark === undefined) return withoutBreaks(escapeBidi(text));
        const Tag = tags[mark];
        return (
          <Tag key={index} class={mark} title={mark}>
            {escapeBidi(text)}
          </Tag>
        );
      })}
    </div>
  );
}

/** French sets a space before some signs, and a line must not break there. */
function withoutBreaks(text: string): ComponentChild[] {
  return text.split(/( [?!:;»]|« )/).map((part, index) =>
    index % 2 === 1 ? (
      <span key={index} class="nowrap">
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
export function AnswerText({ text }: { text: readonly TextSegment[] }): JSX.Element {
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
      {formatted ? <Markdown text={escapeBidi(whole)} /> : <Text text={text} />}
    </>
  );
}

export function Excerpt({ text, quiet }: { text: string; quiet?: boolean }): JSX.Element {
  return (
    <span class={quiet ? "excerpt quiet" : "excerpt"} dir="auto" lang={languageOf(text)}>
      {escapeBidi(text)}
    </span>
  );
}

export function Code({ text }: { text: string }): JSX.Element {
  return <pre lang={languageOf(text)}>{escapeBidi(text)}</pre>;
}
