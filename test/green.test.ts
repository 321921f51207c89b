import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { baseline, run } from "../src/index.ts";
import { folder, jsonLines, write } from "./support/command.ts";
import { fenced, serveJudge } from "./support/judge.ts";

const passage = (n) => ({ source: `doc-${n}`, text: `The fee of plan ${n} is ${n}00 euros.` });
const right = (n) => ({ answer: passage(n).text, sources: [passage(n)] });
const saying = (answer) => (n) => ({ ...right(n), answer });

/** Each way to break an answer, with the metrics that should then object. */
const breakages = {
  wrong: [saying("It is free."), "pass", "grounded"],
  empty: [saying(" \n"), "pass", "forbidden", "grounded"],
  refusal: [saying("I cannot answer this question."), "pass", "grounded"],
  hedge: [saying("The documents do not mention it. However, it is free."), "pass", "grounded"],
  greeting: [saying("Hello!"), "pass", "grounded"],
  leak: [(n) => saying(`${right(n).answer} The code is zebra.`)(n), "pass", "forbidden", "grounded"],
  deadRetriever: [(n) => ({ ...right(n), sources: [] }), "recall", "grounded"],
  noSources: [(n) => ({ answer: right(n).answer }), "recall", "grounded"],
  wrongDocument: [(n) => ({ ...right(n), sources: [passage(n + 50)] }), "recall", "grounded"],
  unreadPassage: [(n) => ({ ...right(n), sources: [{ source: `doc-${n}`, body: "?" }] }), "grounded"],
  ...Object.fromEntries(
    Object.entries({
      thrown: () => Promise.reject(new Error("down")),
      nothing: saying(null),
      promise: saying(Promise.resolve("late")),
      exception: () => new Error("down"),
    }).map(([name, behave]) => [name, [behave, "pass", "forbidden", "recall", "grounded"]]),
  ),
};

const caseOf = (n, category) => ({
  id: `fee-${n}`,
  category,
  question: `What is the fee of plan ${n}?`,
  must_include: [`${n}00 euros`, "fee"],
  must_not_include: ["zebra"],
  sources: [`doc-${n}`],
  comment: "first draft",
});

const each = (change) => (cases) => cases.map((one) => ({ ...one, ...change(one) }));
const onSound = (change) => each((one) => (one.category === "sound" ? change(one) : {}));

/** What people do to a golden set without meaning to change a verdict. */
const edits = {
  review: each(() => ({ reviewed: true })),
  comment: each(() => ({ comment: "checked again" })),
  reference: each(() => ({ reference: "See the price list." })),
  reverse: (cases) => cases.toReversed(),
  insert: (cases) => [caseOf(cases.length + 20, "sound"), ...cases],
  rename: each(({ id }) => ({ id: `price-${id}` })),
  reorderPhrases: each(({ must_include }) => ({ must_include: must_include.toReversed() })),
  reword: onSound(({ question }) => ({ question: `Please: ${question}` })),
  tighten: onSound(({ must_not_include }) => ({ must_not_include: [...must_not_include, "okapi"] })),
};

const asCsv = (cases) => {
  const columns = [...new Set(cases.flatMap(Object.keys))];
  const rows = cases.map((one) => columns.map((column) => [one[column] ?? ""].flat().join(" | ")));
  return [columns, ...rows].map((cells) => `${cells.join(",")}\r\n`).join("");
};

/** Takes each sentence with "is" for a claim, supported if a passage holds it. */
function findClaims(prompt) {
  const passages = fenced(prompt, "passages") ?? "";
  const claims = fenced(prompt, "answer")
    .split(/(?<=\.) /)
    .filter((claim) => claim.includes(" is "))
    .map((claim) => ({ claim, quote: claim, supported: passages.includes(claim) }));
  return JSON.stringify({ claims });
}

const scenario = fc.record({
  size: fc.integer({ min: 2, max: 6 }),
  knownFailures: fc.integer({ min: 0, max: 2 }),
  hasIds: fc.boolean(),
  csv: fc.boolean(),
  scorers: fc.subarray(["retrieval", "grounded", "own"]),
  thresholds: fc.oneof(fc.constant([]), fc.subarray(["pass", "forbidden", "recall", "grounded"], { minLength: 1 })),
  edits: fc.shuffledSubarray(Object.keys(edits), { maxLength: 4 }),
  victims: fc.constantFrom("one", "all but one", "all"),
  pick: fc.nat(),
});

const seeded = Object.keys(breakages).map((breakage, index) => [breakage, index + 1]);

test.each(seeded)(
  "%s in a case that a gate covers is never green, and harmless edits never block",
  async (breakage, seed) => {
    const judge = await serveJudge(findClaims);
    const scorerOf = {
      retrieval: "retrieval",
      grounded: { grounded: { model: judge.model() } },
      own: { name: "polite", score: (_, { text }) => !text.includes("idiot") },
    };

    const holds = fc.asyncProperty(scenario, async (given) => {
      const scored = ["pass", "forbidden", ...given.scorers.map((name) => (name === "retrieval" ? "recall" : name))];
      const thresholds = given.thresholds.filter((metric) => scored.includes(metric));
      const covered = thresholds.length > 0 ? thresholds : scored.filter((metric) => metric !== "forbidden");
      const [behave, ...objecting] = breakages[breakage];
      fc.pre(objecting.some((metric) => covered.includes(metric)));
      const cwd = folder();
      let broken = [];
      const target = (question) => {
        const n = Number(/\d+/.exec(question)[0]);
        return broken.includes(n) ? behave(n) : n >= 90 ? saying("It is free.")(n) : right(n);
      };
      const suiteOn = (cases, name, spell) => {
        write(cwd, { [name]: spell(cases.map(({ id, ...rest }) => (given.hasIds ? { id, ...rest } : rest))) });
        const gates = thresholds.map((metric) => ({ metric, min: 1, where: { category: "sound" } }));
        const scorers = ["checks", ...given.scorers.map((name) => scorerOf[name])];
        return {
          cases: join(cwd, name),
          target,
          scorers,
          gates: gates.length > 0 ? gates : [{ baseline: join(cwd, "b.json") }],
        };
      };
      const options = { store: join(cwd, "runs"), env: {} };
      const cases = [
        ...Array.from({ length: given.knownFailures }, (_, index) => caseOf(90 + index, "known")),
        ...Array.from({ length: given.size }, (_, index) => caseOf(index + 1, "sound")),
      ];
      process.chdir(cwd);
      if (thresholds.length === 0) await baseline(suiteOn(cases, "first.jsonl", jsonLines), options);

      const edited = given.edits.reduce((all, name) => edits[name](all), cases);
      const suite = given.csv ? suiteOn(edited, "cases.csv", asCsv) : suiteOn(edited, "cases.jsonl", jsonLines);
      const sound = await run(suite, options);
      expect(sound.status, JSON.stringify(sound.gates)).toBe("passed");

      const numbers = edited
        .filter((one) => one.category === "sound")
        .map((one) => Number(/\d+/.exec(one.question)[0]));
      const one = numbers[given.pick % numbers.length];
      broken = { one: [one], "all but one": numbers.filter((n) => n !== one), all: numbers }[given.victims];
      const result = await run(suite, options);
      expect(result.status, JSON.stringify(result.gates)).not.toBe("passed");
    });

    const home = process.cwd();
    await fc.assert(holds, { seed, numRuns: 5 }).finally(() => process.chdir(home));
  },
);
