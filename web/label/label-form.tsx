import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Grade } from "../../src/features/calibrate/grades.ts";
import type { GivenLabel, LabelBatch } from "../../src/viewer/labelling.ts";
import { capitalised } from "../format.ts";
import { useKeys } from "../keys.ts";
import { Icon } from "../parts/icon.tsx";
import { Card, Hints } from "../parts/layout.tsx";
import { Sentence } from "../parts/states.tsx";
import { Text } from "../parts/text.tsx";
import { Agreement } from "./agreement.tsx";
import { BlindAnswerCard } from "./blind-answer.tsx";
import { GradeButtons } from "./grade-buttons.tsx";
import { gradeTyped, needsEnter, useGradeKeys } from "./grade-keys.ts";
import type { PendingGrade, Saving } from "./saving.ts";
import { useSettling } from "./settling.ts";

interface LabelFormProps {
  readonly run: string;
  readonly rater: string;
  readonly batch: LabelBatch;
  readonly saving: Saving;
  /** The address of the next batch. */
  readonly more?: string;
}

/** Whose label on which answer. */
const subjectOf = ({ run, metric, rater, id, repeat, answer_hash }: Omit<GivenLabel, "score">): string =>
  JSON.stringify([run, metric, rater, id, repeat, answer_hash]);

/** The next answer without a grade, going round. It is -1 once the batch is done. */
function nextToGrade(given: readonly (number | undefined)[], after: number): number {
  const next = given.indexOf(undefined, after + 1);
  return next >= 0 ? next : given.indexOf(undefined);
}

/** One rater going through one batch. The judge stays hidden until every answer has a grade. */
export function LabelForm({ run, rater, batch, saving, more }: LabelFormProps): JSX.Element {
  const { metric, grades, legend, answers } = batch;
  const subjects = answers.map((answer) => subjectOf({ ...answer, run, metric, rater }));
  const [saved, setSaved] = useState<Readonly<Record<string, number>>>({});
  const given = subjects.map((subject, index) => saved[subject] ?? answers[index]?.given);
  const { unsaved, sending } = saving;
  const unsavedAt = unsaved ? subjects.indexOf(subjectOf(unsaved.label)) : -1;
  const [at, setAt] = useState(unsavedAt >= 0 ? unsavedAt : nextToGrade(given, -1));
  const [lastAt, setLastAt] = useState<number>();
  const [wentBack, setWentBack] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  /** The grade that was given last, until the rater moves. */
  const justGiven = useRef<{ readonly index: number } | undefined>(undefined);
  const progress = useRef<HTMLDivElement>(null);
  const [answer, shown = "agreement"] = [answers[at], subjects[at]];
  const { settled, admit } = useSettling(shown);
  const nameOf = (score?: number): string => grades.find(({ value }) => value === score)?.name ?? String(score);
  // A control that kept the focus would take the next Space or Enter.
  const takeFocus = (): void => progress.current?.focus({ preventScroll: true });
  const [typed, clearTyped] = useGradeKeys(batch, { onType: takeFocus, onEnter: enter });

  /** Only one unsaved grade is kept, so it must be dealt with before another answer is graded. */
  function obstacle(): string | undefined {
    if (sending) return wentBack && subjectOf(sending.label) === shown ? undefined : "a grade was being saved";
    return unsaved && unsavedAt !== at ? "another grade is not saved" : undefined;
  }

  async function save(grade: PendingGrade): Promise<void> {
    const subject = subjectOf(grade.label);
    const index = subjects.indexOf(subject);
    const own = index < 0 ? undefined : { index };
    justGiven.current = own;
    setWentBack(false);
    const isSaved = await saving.save(grade);
    const hasMoved = justGiven.current !== own;
    if (!isSaved && !hasMoved) justGiven.current = undefined;
    if (!isSaved || index < 0) return;
    setSaved((before) => ({ ...before, [subject]: grade.label.score }));
    setLastAt(index);
    if (!hasMoved) setAt(nextToGrade(given.with(index, grade.label.score), index));
  }

  function refuse(name: string, reason: string): void {
    clearTyped();
    setRefusal(`${capitalised(name)} not taken: ${reason}.`);
  }

  function give({ value: score, name }: Grade, again = false): void {
    const reason = obstacle() ?? (again || !(wentBack || admit()) ? "it came too soon" : undefined);
    if (!answer || reason) {
      refuse(name, (answer && reason) || "this batch is done");
      return;
    }
    clearTyped();
    setRefusal(undefined);
    const { id, repeat, answer_hash } = answer;
    void save({ label: { run, metric, rater, id, repeat, answer_hash, score }, name });
  }

  function enter(text: string): void {
    const grade = gradeTyped(batch, text);
    if (grade) give(grade);
    else refuse(text, "there is no such grade");
  }

  /** An answer that the rater goes back to is one that they have read, so it takes a grade at once. */
  function open(index: number, isBack: boolean): void {
    justGiven.current = undefined;
    clearTyped();
    setRefusal(undefined);
    setWentBack(isBack);
    setAt(index);
  }

  /** After a grade it leads to that grade's answer, wherever the page has gone since, and even if it has yet to go. */
  function previous(): void {
    open(justGiven.current?.index ?? (answer ? Math.max(0, at - 1) : answers.length - 1), true);
  }

  function next(): void {
    const index = answer && at + 1 < answers.length ? at + 1 : nextToGrade(given, -1);
    if (index !== at) open(index, false);
  }

  useKeys({ ArrowLeft: previous, ArrowRight: next });
  useLayoutEffect(() => {
    takeFocus();
    // On a phone, the page's heading would push the answer under the grades.
    if (answer && matchMedia("(width < 640px)").matches) progress.current?.scrollIntoView();
    else scrollTo(0, 0);
  }, [shown]);

  const keys = `${grades[0]?.value}–${grades.at(-1)?.value}${needsEnter(batch) ? " Enter" : ""}`;
  const ready = (settled || wentBack) && obstacle() === undefined;
  const entry = (
    <Entry typed={typed} refusal={refusal} given={given[at] === undefined ? undefined : nameOf(given[at])} />
  );
  const failure = unsaved && <Unsaved {...unsaved} onRetry={() => save(unsaved)} onDiscard={saving.discard} />;
  return (
    <>
      <div ref={progress} class="progress" tabIndex={-1}>
        <ol aria-label="Answers">
          {given.map((score, index) => {
            const title = `Answer ${index + 1}: ${score === undefined ? "no grade" : nameOf(score)}`;
            return (
              <li key={index} class={score === undefined ? undefined : "done"} aria-current={index === at}>
                <button type="button" tabIndex={-1} title={title} onClick={() => open(index, score !== undefined)} />
              </li>
            );
          })}
        </ol>
        <span role="status">{answer ? `Answer ${at + 1} of ${answers.length}` : "This batch is done"}</span>
        {!answer && (
          <button type="button" class="link" onClick={previous}>
            Go back to your grades
          </button>
        )}
      </div>
      {answer === undefined ? (
        <div class="stack" inert={!settled}>
          {failure}
          {refusal && <Entry refusal={refusal} />}
          <Agreement key={JSON.stringify(saved)} run={run} metric={metric} rater={rater} more={more} />
        </div>
      ) : (
        <>
          <BlindAnswerCard key={shown} answer={answer} />
          {legend.instructions && (
            <Card title="What the judge was told">
              <div class="instructions">
                <Text text={legend.instructions} />
              </div>
            </Card>
          )}
          <section class="card grading" aria-label="Your grade">
            {failure}
            <p class="scale">{legend.scale}</p>
            <GradeButtons grades={grades} given={given[at]} ready={ready} onGive={give} />
            {entry}
            <div class="moves">
              <button
                type="button"
                class="ghost"
                aria-label="Previous answer"
                aria-disabled={at === 0}
                onClick={previous}
              >
                <Icon name="left" />
              </button>
              <p>
                As <bdi>{rater}</bdi>
                {sending && " · Saving…"}
                {!sending && lastAt !== undefined && lastAt !== at && (
                  <>
                    {` · Answer ${lastAt + 1} saved as ${nameOf(given[lastAt])} `}
                    <button type="button" class="link" onClick={() => open(lastAt, true)}>
                      Correct it
                    </button>
                  </>
                )}
              </p>
              <Hints hints={{ [keys]: "grade", "← →": "move" }} />
              <button type="button" class="ghost" aria-label="Next answer" onClick={next}>
                <Icon name="right" />
              </button>
            </div>
          </section>
        </>
      )}
    </>
  );
}

/** It keeps its line when empty, so that the grades do not move under the pointer. */
function Entry({ typed, refusal, given }: { typed?: string; refusal?: string; given?: string }): JSX.Element {
  return (
    <p class="entry" aria-live="polite">
      {typed ? (
        <>
          <b>{typed}</b> · Enter gives this grade
        </>
      ) : refusal ? (
        <strong>{refusal}</strong>
      ) : (
        given && `Your grade: ${given}`
      )}
    </p>
  );
}

interface UnsavedProps extends PendingGrade {
  readonly onRetry: () => void;
  readonly onDiscard: () => void;
}

function Unsaved({ label, name, error = "the page was left first", onRetry, onDiscard }: UnsavedProps): JSX.Element {
  return (
    <div class="notice unsaved" role="alert">
      <Icon name="alert" />
      <p>
        <strong>
          Not saved: {name} on {label.metric} for <bdi>{label.id}</bdi>, by <bdi>{label.rater}</bdi>.
        </strong>{" "}
        <Sentence text={error} />
      </p>
      <div class="row">
        <button type="button" class="button" onClick={({ detail }) => detail < 2 && onRetry()}>
          Try again
        </button>
        <button type="button" class="button" onClick={({ detail }) => detail < 2 && onDiscard()}>
          Discard
        </button>
      </div>
    </div>
  );
}
