import { type Answer, isEmpty } from "../../core/answer.ts";
import type { Case } from "../../core/case.ts";
import { InvalidInput, invalid, messageOf, StopRun } from "../../core/errors.ts";
import type { Model, ModelReply } from "../../core/model.ts";
import { failed, type Outcome, ok, skipped } from "../../core/outcome.ts";
import { type Resources, scorerKind } from "../../core/resources.ts";
import type { Score, Scorer } from "../../core/scorer.ts";
import type { StepContext } from "../../core/step.ts";
import { emptyReason } from "../empty.ts";
import { ask, type Query, requestOf } from "./ask.ts";
import { judgeModel } from "./judge-model.ts";
import {
  extremesOf,
  type JudgeSettings,
  judgeMetricsOf,
  type MemberVerdict,
  marksAt,
  panelVerdictOf,
  scoreOn,
} from "./metrics.ts";
import { gradingOf, type JudgeOptions, judgeOptions } from "./options.ts";
import { type JudgePrompt, loadPrompt } from "./prompt.ts";
import { readCriteria, readVerdict } from "./verdict.ts";

/** One take of one model. A judge that is no panel has a single member. */
interface Member {
  readonly name: string;
  readonly model: Model;
}

export const judge = scorerKind({ options: judgeOptions, build });

async function build(options: JudgeOptions, resources: Resources): Promise<Scorer> {
  const { name = "judge", takes = 1, passAt, emptyScore } = options;
  const grading = gradingOf(options);
  const prompt = await loadPrompt(options, grading, resources);
  const models = await Promise.all([options.model].flat().map((spec) => judgeModel(name, spec, resources)));
  const members = membersOf(models, takes);
  const rules: JudgeSettings = {
    name,
    grading,
    passAt,
    criteria: Object.keys(options.criteria ?? {}),
    members: members.map((member) => member.name),
    combine: options.combine ?? (grading.kind === "scale" ? "mean" : "majority"),
  };
  const definitions = judgeMetricsOf(rules);
  const metrics = definitions.map(({ metric }) => metric);
  const twice = metrics.find((metric, index) => metrics.findIndex((other) => other.name === metric.name) < index);
  if (twice)
    throw invalid(`the judge "${name}" has two metrics named "${twice.name}"`, { fix: "rename the criterion" });

  async function askMembers(testCase: Case, answer: Answer, step: StepContext): Promise<MemberVerdict[]> {
    if (isEmpty(answer)) {
      const marks = marksAt(emptyScore ?? grading.scale[0], rules, emptyReason);
      return rules.members.map((member) => ({ member, marks }));
    }
    const query = prompt.query(testCase, answer);
    const byMember: MemberVerdict[] = [];
    for (const { name, model } of members)
      byMember.push({ member: name, marks: await askMember(model, query, answer, rules, step) });
    return byMember;
  }

  return {
    name,
    kind: "judge",
    metrics,
    reads: prompt.reads,
    models,
    identity: {
      models: models.map((model) => model.identity),
      ...prompt.identity,
      [grading.kind]: grading.labels ?? grading.scale,
      criteria: options.criteria,
      passAt,
      emptyScore,
      ...(members.length > 1 && { takes, combine: rules.combine }),
    },
    applies: (testCase) =>
      prompt.appliesTo(testCase)
        ? definitions.filter((definition) => !definition.skips?.(testCase)).map(({ metric }) => metric.name)
        : [],
    async score(testCase, answer, step) {
      const verdicts =
        prompt.appliesTo(testCase) && panelVerdictOf(await askMembers(testCase, answer, step), answer, rules);
      const extremes = verdicts ? extremesOf(verdicts, rules) : [];
      return Object.fromEntries(
        definitions.map((definition) => {
          const { metric, skips } = definition;
          if (!verdicts) return [metric.name, skipped("the case has no criterion or reference")];
          const reason = skips?.(testCase);
          return [metric.name, reason ? skipped(reason) : scoreOn(definition, verdicts, extremes)];
        }),
      );
    },
    verify: (testCase) => faultsOf(prompt, testCase).map((fault) => `the judge "${name}": ${fault}`),
    preview: (testCase, answer) =>
      prompt.appliesTo(testCase)
        ? members.map(({ model }) => ({ model, request: requestOf(prompt.query(testCase, answer)) }))
        : [],
  };
}

function membersOf(models: readonly Model[], takes: number): Member[] {
  const seats = models.flatMap((model) => Array.from({ length: takes }, () => model));
  return seats.map((model, index) => {
    const count = (among: readonly Model[]): number => among.filter(({ id }) => id === model.id).length;
    const take = `take${count(seats.slice(0, index + 1))}`;
    if (count(seats) === seats.length) return { name: take, model };
    return { name: count(seats) > 1 ? `${model.id}.${take}` : model.id, model };
  });
}

/** A member's failure is its own, unless the whole step or run is over. */
async function askMember(
  model: Model,
  query: Query,
  answer: Answer,
  rules: JudgeSettings,
  step: StepContext,
): Promise<MemberVerdict["marks"]> {
  try {
    return await ask(model, query, (reply) => readMarks(reply, answer.text, rules), step);
  } catch (error) {
    if (error instanceof StopRun || step.signal.aborted) throw error;
    return failed(messageOf(error));
  }
}

async function readMarks(
  reply: ModelReply,
  answer: string,
  { grading, criteria }: JudgeSettings,
): Promise<Outcome<Score[]>> {
  if (criteria.length > 0) return readCriteria(reply, grading, criteria, answer);
  const verdict = await readVerdict(reply, grading, answer);
  return verdict.status === "ok" ? ok([verdict.value]) : verdict;
}

function faultsOf(prompt: JudgePrompt, testCase: Case): readonly string[] {
  try {
    prompt.verify(testCase);
    return [];
  } catch (error) {
    if (error instanceof InvalidInput) return [error.message.replace(/\n */g, "; ")];
    throw error;
  }
}
