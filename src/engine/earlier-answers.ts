import type { Answer } from "../core/answer.ts";
import { caseIdentity, fieldsRead } from "../core/case-identity.ts";
import { InvalidInput } from "../core/errors.ts";
import { hashOf } from "../core/hash.ts";
import { textOf } from "../core/json.ts";
import type { EarlierAnswer, EarlierReply, Entry, RunInfo, RunReader } from "../core/run.ts";
import type { Secrets } from "../core/secrets.ts";
import { clip } from "../core/wording.ts";
import { rounded } from "../gates/baseline/metrics.ts";
import { marksByPart, marksByRule } from "../gates/baseline/turns.ts";
import { Attempts } from "../results/attempts.ts";
import type { ChangedCase } from "../results/change.ts";
import type { ReviewedRow } from "../results/reviewed-rows.ts";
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
  regressed: readonly ReviewedRow[],
  store: Store,
  secrets: Secrets,
): EarlierAnswer[] {
  const found = new Map<string, EarlierAnswer>();
  // An answer that did well against other expectations is no good answer to this case.
  const reads = fieldsRead(run.info.plan);
  const identityOf = (entry: Entry): string => caseIdentity(entry.case, reads).hash;
  const inputs = regressed.map(({ input }) => input);
  const identities = new Map(run.entriesAsking(inputs).map((entry) => [entry.case.id, identityOf(entry)]));
  let seen = 0;
  for (const other of store.runs()) {
    const { id: otherId, created, plan } = other.info;
    if (created >= run.info.created || subjectOf(other.info) !== subjectOf(run.info)) continue;
    if (++seen > most.runs && plan.purpose !== "baseline") continue;
    try {
      const before = new Map(other.entriesAsking(inputs).map((entry) => [identityOf(entry), entry]));
      for (const { change } of regressed.filter(({ id }) => !found.has(id))) {
        const entry = before.get(String(identities.get(change.id)));
        const answer = entry && goodAnswer(other, entry, change);
        // That run may not have known all of today's secrets.
        if (answer) found.set(change.id, { id: change.id, run: otherId, replies: repliesOf(secrets.hide(answer)) });
      }
    } catch (error) {
      // A damaged neighbour costs a reader that answer, and must not cost this run its verdict.
      if (!(error instanceof InvalidInput)) throw error;
    }
    if (found.size === regressed.length) break;
  }
  return [...found.values()];
}

/** Another variant's answer, or another model's, is not an earlier one. */
function subjectOf({ plan: { suite, source, variant, overrides } }: RunInfo): string {
  return hashOf({ suite, source, variant, model: overrides.model });
}

function goodAnswer(run: RunReader, entry: Entry, change: ChangedCase): Answer | undefined {
  const { metric = "pass", before = 1, part } = change;
  const attempts = new Attempts(run.info);
  const good = attempts.of(entry).find((attempt) => {
    const parts = new Map(
      [marksByPart, marksByRule].flatMap((marksBy) => [...marksBy([attempt], metric, attempts.metrics)]),
    );
    const [mark = attempt.marks[metric]] = parts.get(part ?? "") ?? [];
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
