import { type Case, isConversation } from "../core/case.ts";
import { fieldOf, knownField } from "../core/case-field.ts";
import { type Place, type Problem, problemsOf } from "../core/errors.ts";
import { hashOf } from "../core/hash.ts";
import type { Json } from "../core/json.ts";
import { metricsFor, type Scorer } from "../core/scorer.ts";
import { booleanOf } from "../text/cells.ts";
import { type CasePart, overruled, partsOf } from "./case-parts.ts";
import { Census } from "./census.ts";
import { Corpus } from "./corpus.ts";
import { knownFailureFaults } from "./known-failure.ts";
import { inTurn, ProblemList, placeFrom } from "./problem-list.ts";
import type { ReadCase } from "./read.ts";
import {
  checkFaults,
  contradictions,
  corpusFaults,
  error,
  type Finding,
  lacksCitedSources,
  needsSource,
  referenceFaults,
  unreadFields,
  unreadTools,
  unscored,
  warning,
} from "./rules.ts";
import type { VerifyOptions } from "./source.ts";

export interface VerifyContext extends VerifyOptions {
  /** The folder of the documents that cases name as sources. */
  readonly corpus?: string;
  /** The target's objections to a case. */
  readonly target?: (testCase: Case) => readonly Finding[];
  /** The tools that a case names and the target lacks. */
  readonly unknownTools?: (testCase: Case) => Promise<readonly Finding[]>;
  readonly scorers: readonly Scorer[];
  notify(message: string): void;
  onProblem(problem: Problem): void;
  /** Gets every case but those that were read in part or repeat an id, which are errors, with its metrics. */
  onCase(placed: ReadCase, applies: readonly string[]): void;
}

export interface Verified {
  readonly cases: number;
  /** How many of the cases are conversations, where any is, and of those how many a simulated user goes on with. */
  readonly conversations?: number;
  readonly simulated?: number;
  /** How many scripted turns they have in all. */
  readonly turns?: number;
  readonly categories: Record<string, number>;
  readonly documents?: number;
  /** Every document that is the source of no case, where there is one. */
  readonly unusedDocuments?: readonly string[];
  /** How many cases say `reviewed: false`. */
  readonly unreviewed: number;
}

/** Checks a set of cases offline, in one pass, and reports every problem. */
export async function verifyCases(cases: AsyncIterable<ReadCase>, options: VerifyContext): Promise<Verified> {
  const corpus = await readCorpus(options);
  const problems = new ProblemList();
  const ids = new Map<string, Place>();
  const questions = new Map<string, Place>();
  const census = new Census(options.counts);
  const read = new Set(options.scorers.flatMap(({ reads = [] }) => reads.map((name) => knownField(name) ?? name)));
  let [count, unreviewed] = [0, 0];
  const talk = { conversations: 0, simulated: 0, turns: 0 };
  // What could not be read may be the very category or source that the set then seems to lack.
  let [allCategories, allSources] = [true, true];

  for await (const placed of cases) {
    const { case: testCase, place, unread } = placed;
    const { id, input, category, sources, turns, goal } = testCase;
    allCategories &&= !unread || category !== undefined;
    allSources &&= !unread || (sources.length > 0 && !turns);
    if (unread === "whole") continue;
    const problemOf = ({ kind: _, turn, ...finding }: Finding): Problem => ({
      ...(placed.turnPlaces?.[turn ?? -1] ?? place),
      id,
      ...finding,
      message: inTurn(finding.message, turn),
    });
    const report = (finding: Finding): void => problems.add(problemOf(finding), finding.kind ?? finding.message);

    const sameId = firstPlace(ids, id, place);
    if (sameId) {
      const fix = 'give each case an id of its own, or number the rows of a conversation in a column "turn"';
      report(error(`duplicate id: ${placeFrom(place, sameId)} has it too`, fix));
    }
    const sameQuestion = input === null ? undefined : firstPlace(questions, questionKey(testCase), place);
    if (sameQuestion) {
      const fix = "it counts twice in every score: remove one, or use repeats";
      report(warning(`asks the same question as ${placeFrom(place, sameQuestion)}`, fix, "same question"));
    }
    const undeclared = category === undefined ? undefined : census.add(category);
    if (undeclared) report(undeclared);
    const applies = unread ? [] : metricsFor(options.scorers, testCase);
    const parts = partsOf(testCase);
    const toolFaults = inParts(parts, (part) => unreadTools(part.case, read));
    for (const finding of toolFaults) problems.addOnce(problemOf(finding), finding.message);
    for (const finding of findings(placed, parts, applies, toolFaults.length > 0, options, corpus)) report(finding);
    if (options.unknownTools && !unread) for (const finding of await options.unknownTools(testCase)) report(finding);
    const isDraft = booleanOf(fieldOf(testCase, "reviewed")) === false;
    // A case that nothing grades has an error already, and a draft has a criterion whether or not one is wanted.
    for (const finding of inParts(applies.length > 0 && !isDraft ? parts : [], ({ case: part, turn }) =>
      unreadFields(part, read, turn === undefined ? placed.likelyReference : placed.turnReferences?.[turn]),
    )) {
      problems.addOnce(problemOf(finding), finding.message);
    }

    if (isConversation(testCase)) talk.conversations++;
    if (goal !== undefined) talk.simulated++;
    talk.turns += turns?.length ?? 0;
    count++;
    if (isDraft) unreviewed++;
    if (!unread && !sameId) options.onCase(placed, applies);
  }

  const file = ids.values().next().value?.file;
  const miscounts = allCategories ? census.faults().map((fault) => ({ file, ...fault })) : [];
  const unused = allSources && corpus ? corpus.unused() : [];
  for (const problem of [...problems.problems(), ...miscounts, ...unused]) options.onProblem(problem);
  return {
    cases: count,
    ...(talk.conversations > 0 && talk),
    categories: census.categories,
    ...(corpus && { documents: corpus.documents.length }),
    ...(unused.length > 0 && { unusedDocuments: corpus?.unusedPaths }),
    unreviewed,
  };
}

/** A corpus that cannot be read is one problem, rather than one for each source. */
async function readCorpus({ corpus: folder, notify, onProblem }: VerifyContext): Promise<Corpus | undefined> {
  if (folder === undefined) return undefined;
  try {
    const corpus = await Corpus.read(folder, { notify, onProblem });
    if (corpus.documents.length > 0) return corpus;
    const fix = "give the folder that has the Markdown, text, HTML, PDF or docx files";
    onProblem({ severity: "error", file: folder, message: "the corpus holds no documents", fix });
  } catch (fault) {
    for (const problem of problemsOf(fault)) onProblem(problem);
  }
  return undefined;
}

/** What a rule finds in each part. A turn takes on some of its conversation's fields, but not the findings about them. */
function inParts(parts: readonly CasePart[], rule: (part: CasePart) => Iterable<Finding>): Finding[] {
  const found: Finding[] = [];
  for (const [index, part] of parts.entries()) {
    for (const finding of rule(part)) {
      const isSaid = index > 0 && found.some(({ turn, message }) => turn === undefined && message === finding.message);
      if (!isSaid) found.push({ ...finding, turn: part.turn });
    }
  }
  return found;
}

function* findings(
  { case: testCase, unread, likelyReference }: ReadCase,
  parts: readonly CasePart[],
  applies: readonly string[],
  lacksToolScorer: boolean,
  options: VerifyContext,
  corpus?: Corpus,
): Iterable<Finding> {
  yield* inParts(parts, (part) => [
    ...contradictions(part.case, options.corpus !== undefined),
    ...referenceFaults(part.case),
    ...(corpus ? corpusFaults(part.case, part.sources, corpus, options.phrasesInSources ?? true) : []),
  ]);
  if (parts.length > 1) yield* overruled(testCase);
  yield* knownFailureFaults(testCase);
  // The remaining rules complain of what a case lacks, which may be just what could not be read.
  if (unread) return;

  for (const scorer of options.scorers) {
    for (const objection of scorer.verify?.(testCase) ?? []) yield objectionIn(objection);
  }
  const graded = gradedAmong(applies, options.scorers);
  const uncited = inParts(parts, (part) => lacksCitedSources(part.case));
  yield* uncited;
  if (graded.size > 0 || uncited.length > 0) {
    yield* inParts(parts, (part) => [...checkFaults(part.case, graded), ...ungradedTurn(part, options.scorers)]);
  } else if (!lacksToolScorer) {
    yield unscored(
      parts.map((part) => part.case),
      likelyReference,
    );
  }
  yield* options.target?.(testCase) ?? [];
  yield* inParts(corpus ? parts : [], ({ case: part, sources, isFree }) =>
    sources.length === 0 && !isFree && !part.checks?.includes("citation") && needsSource(part)
      ? [error("is answerable but names no source", "list the documents that answer it, or expect a refusal")]
      : [],
  );
}

/** A scorer names the turn in its own words, and the line is added here. */
function objectionIn(objection: string): Finding {
  const [, number, message] = /^turn (\d+): (.*)$/s.exec(objection) ?? [];
  return message === undefined ? error(objection) : { ...error(message), turn: Number(number) - 1 };
}

function gradedAmong(applies: readonly string[], scorers: readonly Scorer[]): Set<string> {
  const graded = new Set<string>();
  for (const { metrics } of scorers) {
    for (const { name, neutral } of metrics) if (!neutral && applies.includes(name)) graded.add(name);
  }
  return graded;
}

/** A turn needs no check, but one that has only a reference looks as if it had one. */
function ungradedTurn({ case: part, turn }: CasePart, scorers: readonly Scorer[]): Finding[] {
  if (turn === undefined || part.reference === undefined || part.must_include.length > 0) return [];
  if (scorers.some(({ reads }) => reads?.some((name) => knownField(name) === "reference"))) return [];
  return [warning("has a reference, which no scorer reads", "add a judge to the suite's scorers, or give it phrases")];
}

/** Where `key` was seen before; if it was not, notes that it is at `place`. */
function firstPlace(seen: Map<string, Place>, key: string, place: Place): Place | undefined {
  const first = seen.get(key);
  if (!first) seen.set(key, place);
  return first;
}

function questionKey(testCase: Case): string {
  const { history, turns = [testCase], goal, persona, fields } = testCase;
  const plain = (text: Json): Json => (typeof text === "string" ? text.trim().toLowerCase() : text);
  const said = turns.map((turn) => [plain(turn.input), turn.choices, turn.fields.context ?? fields.context]);
  return hashOf([said, history, goal, persona]);
}
