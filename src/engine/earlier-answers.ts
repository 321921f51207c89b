import type { Answer } from "../core/answer.ts";
import { caseIdentity } from "../core/case-identity.ts";
import { hashOf } from "../core/hash.ts";
import { textOf } from "../core/json.ts";
import type { EarlierAnswer, EarlierReply, Entry, RunInfo, RunReader } from "../core/run.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip } from "../core/wording.ts";
import { rounded } from "../gates/baseline/metrics.ts";
import { marksByPart } from "../gates/baseline/turns.ts";
import { Attempts } from "../results/attempts.ts";
import type { ChangedCase } from "../results/change.ts";
import { answerOf } from "../results/rows.ts";
import type { RunFile } from "../store/run-file.ts";
import type { Store } from "../store/store.ts";
import { documentOf } from "../text/source.ts";

/** A regression that has lasted longer than `runs` is looked up in the runs that measured a baseline. */
const most = { runs: 30, characters: 2000, leastPerTurn: 200, names: 10 };

/**
 * What the target answered when each of these cases last did as well as in the baseline, which keeps no text itself.
 * They are for a reader to compare, and enter no score.
 */
export function earlierAnswers(
  run: RunFile,
  regressed: readonly ChangedCase[],
  store: Store,
  secrets: Secrets,
): EarlierAnswer[] {
  const found = new Map<string, EarlierAnswer>();
  let seen = 0;
  for (const other of store.runs()) {
    const { id: otherId, created, plan } = other.info;
    if (created >= run.info.created || subjectOf(other.info) !== subjectOf(run.info)) continue;
    if (++seen > most.runs && plan.purpose !== "baseline") continue;
    const wanted = regressed.filter(({ id }) => !found.has(id));
    const ids = wanted.map(({ id }) => id);
    const [before, now] = [other.entriesOf(ids), run.entriesOf(ids)];
    for (const change of wanted) {
      const [was, is] = [before.get(change.id), now.get(change.id)];
      const answer = was && is && questionOf(was) === questionOf(is) ? goodAnswer(other, was, change) : undefined;
      // That run may not have known all of today's secrets.
      if (answer) found.set(change.id, { id: change.id, run: otherId, replies: repliesOf(secrets.hide(answer)) });
    }
    if (found.size === regressed.length) break;
  }
  return [...found.values()];
}

/** Another variant's answer, or another model's, is not an earlier one. */
function subjectOf({ plan: { suite, source, variant, overrides } }: RunInfo): string {
  return hashOf({ suite, source, variant, model: overrides.model });
}

const questionOf = (entry: Entry): string => caseIdentity(entry.case, []).question;

function goodAnswer(run: RunReader, entry: Entry, change: ChangedCase): Answer | undefined {
  const { metric = "pass", before = 1, part } = change;
  const attempts = new Attempts(run.info);
  const good = attempts.of(entry).find((attempt) => {
    const [mark] = part ? (marksByPart([attempt], metric, attempts.metrics).get(part) ?? []) : [attempt.marks[metric]];
    return mark?.status === "ok" && rounded(mark.value.value) >= rounded(before);
  });
  return good && answerOf(run, good);
}

function repliesOf(whole: Answer): EarlierReply[] {
  const answers = whole.turns?.map(({ answer }) => answer) ?? [whole];
  const room = Math.max(most.leastPerTurn, Math.floor(most.characters / answers.length));
  const few = (names: readonly string[] | undefined): string[] | undefined =>
    names?.slice(0, most.names).map((name) => clip(name, most.leastPerTurn));
  return answers.map(({ text, value = text, tool_calls, sources }) => ({
    answer: clip(textOf(value), room),
    calls: few(tool_calls?.map((call) => `${call.name} ${textOf(call.arguments ?? "")}`.trim())),
    retrieved: few(sources && [...new Set(sources.map((source) => documentOf(source) ?? "?"))]),
  }));
}
