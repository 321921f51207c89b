import { categoryDefaults, inCategory } from "../../cases/category-defaults.ts";
import type { Case, Turn } from "../../core/case.ts";
import { knownField } from "../../core/case-field.ts";
import { bearsOnAnswers, fewestLabels } from "../../core/gate.ts";
import { nameKey } from "../../core/names.ts";
import type { PlannedScorer, RunCase } from "../../core/run.ts";
import { count, some } from "../../core/wording.ts";
import { CaseMatcher } from "../../gates/baseline/matching.ts";
import type { AuditEvidence } from "./evidence.ts";
import { missedAgreement, unpassedProof } from "./obstacle.ts";

/** One condition of a point: what was seen, what was declared, or what to do. */
interface Condition {
  readonly state: "seen" | "declared" | "missing";
  readonly text: string;
}

export type PointRule = readonly [rule: string, check: (evidence: AuditEvidence) => Condition[]];

const seen = (text: string): Condition => ({ state: "seen", text });
const missing = (text: string): Condition => ({ state: "missing", text });
const either = (holds: unknown, found: string, todo: string): Condition => (holds ? seen(found) : missing(todo));
const idsOf = (cases: readonly RunCase[]): string => some(cases.map((runCase) => runCase.case.id));

function declaredOrMissing({ declared }: AuditEvidence, key: keyof AuditEvidence["declared"], what: string): Condition {
  if (declared[key]) return { state: "declared", text: `declared, not seen: ${what}` };
  return missing(`once ${what}, say so in the suite with \`declared: { ${key}: true }\``);
}

/** Where a case may expect something: on itself, and on each of its turns. */
const partsOf = (testCase: Case): Turn[] => [testCase, ...(testCase.turns ?? [])];

const forbidsCalls = ({ forbid_tools, expect_tools }: Turn): boolean =>
  Boolean(forbid_tools?.length) || expect_tools?.length === 0;

const casesIn = ({ cases }: AuditEvidence, categories: readonly string[]): RunCase[] =>
  cases.filter((runCase) => inCategory(runCase.case, categories));

function enoughCases(evidence: AuditEvidence): Condition[] {
  const { cases, marked, counts } = evidence;
  const size = either(
    cases.length >= 30,
    count(cases.length, "case"),
    `add ${count(30 - cases.length, "case")} to reach 30${marked.length > 0 ? " without those marked known_failure" : ""}`,
  );
  if (counts === undefined) return [size, missing("declare how many cases each category has, under `verify.counts`")];
  const unmet = Object.entries(counts).flatMap(([name, wanted]) => {
    const found = [...cases, ...marked].filter((runCase) => inCategory(runCase.case, [name])).length;
    return found === wanted ? [] : `${name} has ${found} of ${wanted}`;
  });
  return [size, either(unmet.length === 0, "the declared counts are met", `meet the declared counts: ${some(unmet)}`)];
}

function edgeCases(evidence: AuditEvidence): Condition[] {
  const { edge } = categoryDefaults();
  const edges = casesIn(evidence, edge);
  const names = edge.map((name) => `\`${name}\``).join(" or ");
  const bare = edges.filter(
    ({ applies, case: testCase }) => !applies.includes("forbidden") && !partsOf(testCase).some(forbidsCalls),
  );
  return [
    edges.length === 0
      ? missing(`add ${names} cases, each forbidding the answer that it is easily confused with`)
      : either(
          bare.length === 0,
          `${count(edges.length, "edge case")} with forbidden phrases or calls`,
          `check a forbidden phrase in ${idsOf(bare)}`,
        ),
    evidence.unreviewed > 0
      ? missing(`review the ${count(evidence.unreviewed, "case")} marked \`reviewed: false\``)
      : declaredOrMissing(evidence, "referencesReviewed", "a second person has reviewed the references"),
  ];
}

const isJudge = ({ models, kind }: PlannedScorer): boolean =>
  models.length > 0 && kind !== "checks" && kind !== "context_recall";
const isCheck = (scorer: PlannedScorer): boolean =>
  !isJudge(scorer) && !["retrieval", "context_recall"].includes(scorer.kind);

function gradedBy({ cases, scorers }: AuditEvidence, wanted: (scorer: PlannedScorer) => boolean): RunCase[] {
  const metrics = scorers.filter(wanted).flatMap((scorer) => scorer.metrics.filter(({ neutral }) => !neutral));
  return cases.filter(({ applies }) => metrics.some(({ name }) => applies.includes(name)));
}

const addJudge = "add a judge under `scorers`, for what code cannot check: `- judge: { model: provider:model }`";

function bothScorers(evidence: AuditEvidence): Condition[] {
  const [checked, judged] = [gradedBy(evidence, isCheck).length, gradedBy(evidence, isJudge).length];
  return [
    either(
      checked,
      `code checks ${count(checked, "case")}`,
      "use the `checks` scorer, and give cases `must_include` phrases",
    ),
    either(judged, `a judge grades ${count(judged, "case")}`, addJudge),
  ];
}

/** Past this length a reference is an essay, whose figures a right answer need not repeat. */
const longestFact = 200;

function codeFirst(evidence: AuditEvidence): Condition[] {
  const byOtherCode = new Set(
    gradedBy(evidence, (scorer) => isCheck(scorer) && !["checks", "tools"].includes(scorer.kind)),
  );
  const isLeft = (part: Turn, runCase: RunCase): boolean => {
    const { must_include, must_not_include, expect_refusal, reference = "" } = part;
    const statesFigure = !expect_refusal && reference.length <= longestFact && /\p{Nd}/u.test(reference);
    // A turn's figure may be checked on the whole conversation, and the conversation's on its last turn.
    const other = part === runCase.case ? runCase.case.turns?.at(-1) : runCase.case;
    const hasPhrase = must_include.length > 0 || Boolean(other?.must_include.length);
    if (statesFigure && !hasPhrase && !byOtherCode.has(runCase)) return true;
    const checkable = { contains: hasPhrase, forbidden: must_not_include.length > 0, refusal: expect_refusal };
    return Object.entries(checkable).some(([check, could]) => could && !runCase.applies.includes(check));
  };
  const left = gradedBy(evidence, isJudge).filter((one) => partsOf(one.case).some((part) => isLeft(part, one)));
  return [
    either(
      left.length === 0,
      "no figure, phrase or refusal is left to a judge alone",
      `check by code the figure, phrase or refusal expected in ${idsOf(left)}`,
    ),
  ];
}

function fixedJudges({ judges, scorers, userAliases }: AuditEvidence): Condition[] {
  if (judges.length === 0) return [missing(addJudge)];
  const aliases = [...judges.flatMap((judge) => judge.aliases), ...userAliases];
  const models = [...new Set(scorers.flatMap((scorer) => scorer.models))];
  return [either(aliases.length === 0, some(models), `name a dated version in place of ${some(aliases)}`)];
}

function calibratedJudges(evidence: AuditEvidence): Condition[] {
  const { judges } = evidence;
  if (judges.length === 0) return [missing("add a judge, then compare it with a person: `bareme calibrate`")];
  return judges.map(({ name, agreement }) => {
    if (!agreement || agreement.labelled < fewestLabels) {
      return missing(
        `label ${fewestLabels} cases or more for ${name} as it is today (it has ${agreement?.labelled ?? "none"}), and run \`bareme calibrate\``,
      );
    }
    const missed = missedAgreement(evidence, name);
    if (missed) return missing(missed.remedy);
    return seen(
      `${name} agrees on ${Math.round(agreement.agreement * 100)}% of ${count(agreement.labelled, "labelled case")}`,
    );
  });
}

function showsRecall({ cases, latest }: AuditEvidence): Condition[] {
  const measured = cases.filter(({ applies }) => applies.includes("recall")).length;
  if (measured === 0) return [missing("use the `retrieval` scorer, and give cases their `sources`")];
  if (latest === undefined) return [seen(`recall applies to ${count(measured, "case")}`)];
  const mean = latest.metrics.recall?.mean ?? undefined;
  return [
    either(
      mean !== undefined,
      `recall ${mean?.toFixed(3)} in run ${latest.run}`,
      `have the target return its sources: run ${latest.run} has no recall`,
    ),
  ];
}

function explainsFailures({ cases }: AuditEvidence): Condition[] {
  const namesCause = ({ expect_refusal, sources, expect_tools, forbid_tools }: Turn): unknown =>
    expect_refusal || sources.length > 0 || expect_tools || forbid_tools;
  const unsourced = cases.filter((runCase) => !partsOf(runCase.case).some(namesCause));
  return [
    either(
      unsourced.length === 0,
      "every answerable case names its sources, so each failure gets a cause",
      `give \`sources\` to ${idsOf(unsourced)}`,
    ),
  ];
}

function hasBaseline({ baseline: { file, content, fault }, cases }: AuditEvidence): Condition[] {
  if (content === undefined) return [missing(`run \`bareme baseline\` (${file}: ${fault})`)];
  const matcher = new CaseMatcher(content, []);
  for (const runCase of cases) matcher.add(runCase);
  const covered = [...matcher.matches(true).values()].filter(({ edited }) => !edited).length;
  return [
    either(
      covered,
      `${file} covers ${covered} of ${count(cases.length, "case")}`,
      `run \`bareme baseline\`: ${file} has none of today's cases`,
    ),
  ];
}

function repeatedBaseline({ baseline: { content } }: AuditEvidence): Condition[] {
  const found = content && `${count(content.repeats, "run")}, ${count(content.unstable.length, "unstable case")}`;
  return [found && content.repeats >= 3 ? seen(found) : missing("run `bareme baseline` with 3 repeats or more")];
}

function failsWithGate({ pipelines, gates }: AuditEvidence): Condition[] {
  if (!gates.some(bearsOnAnswers))
    return [missing("give the suite a gate on its scores, such as `{ metric: pass, min: 0.9 }`")];
  const [first] = pipelines;
  if (first === undefined)
    return [missing("run this suite in a pipeline: `bareme init ci DIR --ci github` writes one")];
  const strict = pipelines.find(({ ignoredBy }) => ignoredBy === undefined);
  return [
    either(
      strict,
      `${strict?.file} runs the suite`,
      `remove ${first.ignoredBy} from ${first.file}: it hides a failed gate`,
    ),
  ];
}

function guardsMerges(evidence: AuditEvidence): Condition[] {
  const { pipelines, gates } = evidence;
  const verifies = pipelines.some(({ verifiesFirst, ignoredBy }) => verifiesFirst && ignoredBy === undefined);
  const fields = gates.flatMap((gate) => Object.keys(("where" in gate && gate.where) || {}));
  return [
    either(verifies, "it verifies first", "run `bareme verify` in the pipeline, before `bareme run`"),
    either(
      fields.map(knownField).includes("category"),
      "it gates by category",
      "add a gate with `where: { category: ... }`",
    ),
    seenToBlock(evidence),
    declaredOrMissing(evidence, "requiredCheck", "the check is required for merging"),
  ];
}

function seenToBlock(evidence: AuditEvidence): Condition {
  const { proof, blocked } = evidence;
  const unpassed = unpassedProof(evidence);
  if (unpassed) return missing(unpassed.remedy);
  if (proof?.current) return seen(`prove, on run ${proof.run}: ${proof.reason}`);
  if (blocked) return seen(`a gate blocked run ${blocked}`);
  return missing(proof ? "run `bareme prove` again: the suite has changed since" : "run `bareme prove`");
}

const placeholder = /\b(?:TODO|TBD|FIXME)\b|[àÀ] (?:compléter|remplir)|\| *(?:_{2,}|\?+|\.{3}|…) *%? *\|/;

function pageFilled({ page }: AuditEvidence): Condition[] {
  if (page === undefined) return [missing("run `bareme baseline`, which writes BASELINE.md")];
  const blank = placeholder.exec(page)?.[0];
  if (blank) return [missing(`fill in BASELINE.md, which still says "${blank}"`)];
  return [
    either(
      /\d[.,]\d|\d\s?%/.test(page),
      "BASELINE.md has its figures",
      "run `bareme baseline`: BASELINE.md has no figure",
    ),
  ];
}

const changing = /updat|chang|\badd|edit|maintain|a jour|modifi|ajout|evolu|更新|変更|追加/;
const theCases = /golden|\b(?:cas|cases?|jeu|set|questions?)\b|ケース|セット/;

function pageExplainsUpdates({ page = "" }: AuditEvidence): Condition[] {
  const section = [...page.matchAll(/^#+ +(.+)$\s+[^#\s]/gm)].find(([, title = ""]) => {
    const words = nameKey(title).replaceAll("_", " ");
    return changing.test(words) && theCases.test(words);
  });
  return [
    either(
      section,
      `its section "${section?.[1]?.trim()}"`,
      'add a section such as "Updating the golden set" to BASELINE.md',
    ),
  ];
}

/** The two points of each topic. The second counts only with the first. */
export const checklist: Readonly<Record<string, readonly [first: PointRule, second: PointRule]>> = {
  Cases: [
    ["At least 30, and the declared counts are met", enoughCases],
    ["Edge cases forbid a phrase, and references are reviewed", edgeCases],
  ],
  Scoring: [
    ["Both code checks and a judge", bothScorers],
    ["Nothing left to the judge that code could check", codeFirst],
  ],
  Judge: [
    ["A fixed model version", fixedJudges],
    ["Compared with a person on 15 cases or more", calibratedJudges],
  ],
  Retrieval: [
    ["The report shows recall", showsRecall],
    ["Failures are put down to retrieval or generation", explainsFailures],
  ],
  Baseline: [
    ["There is one", hasBaseline],
    ["Three runs, with the unstable cases", repeatedBaseline],
  ],
  Pipeline: [
    ["It fails when a gate does", failsWithGate],
    ["Required, verifies first, gates by category, seen to block", guardsMerges],
  ],
  Upkeep: [
    ["BASELINE.md is filled in", pageFilled],
    ["It says how to change the cases", pageExplainsUpdates],
  ],
};
