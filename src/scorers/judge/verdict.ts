import { isList, isObject, type Json, type JsonObject, textOf } from "../../core/json.ts";
import { memoised } from "../../core/memo.ts";
import type { ModelReply } from "../../core/model.ts";
import { nameKey } from "../../core/names.ts";
import { failed, type Outcome, ok } from "../../core/outcome.ts";
import type { Score } from "../../core/scorer.ts";
import { condemns, holdsWorse, isFavourable, qualifiesAssent, sentencesOf } from "./contradiction.ts";
import type { Grading } from "./grading.ts";
import { announcementsIn, plain, type Statement, statementsIn } from "./prose.ts";
import { entryOf, type Part, partsOf } from "./reply.ts";

const reasonKeys = ["reason", "reasoning", "justification", "explanation", "rationale", "feedback", "raison", "理由"];
const reasonsKeys = ["justifications", "reasons", "explanations", ...reasonKeys];
const markKeys = ["scores", "criteria", "verdicts", "notes", "evaluation"];

/** The one verdict of a reply, with its reason. Whatever could be read in two ways is an error. */
export async function readVerdict(reply: ModelReply, grading: Grading, answer?: string): Promise<Outcome<Score>> {
  const parts = await partsOf(reply, answer);
  if (parts.status !== "ok") return parts;
  const [only] = parts.value;
  const clean = only?.kind === "object" && only.value && inObject(only.value, grading, grading.keys[0]);
  const prose = clean ? "" : proseOf(parts.value);
  const verdict =
    clean || explained(inParts(parts.value, plain(prose), grading), /\p{L}{2}/u.test(plain(prose)) ? prose : undefined);
  if (verdict.status !== "ok" || !isFavourable(verdict.value, grading)) return verdict;
  const isRepeated =
    only?.kind === "object" &&
    (only.text.match(keyPattern(grading.key)) ?? []).length > countOf(only.value, grading.key);
  return isRepeated || condemns(plain(`${verdict.value.reason ?? ""}\n${prose}`)) ? contradictory : verdict;
}

const keyPattern = memoised((key) => new RegExp(`(?<!\\\\)"${key}"\\s*:`, "g"));

const contradictory = failed("the reply contradicts its own verdict");

/** How many times a key stands in a value. Parsing keeps only the last of two in one object. */
function countOf(value: Json | undefined, key: string): number {
  if (typeof value !== "object" || value === null) return 0;
  return Object.entries(value).reduce((sum, [name, inner]) => sum + Number(name === key) + countOf(inner, key), 0);
}

function inParts(parts: readonly Part[], prose: string, grading: Grading): Outcome<Score> {
  const [first, second] = grading.keys.map((keys) => lastStated(parts, grading, keys));
  // A verdict in passing gives way to one on a line of its own, even an unreadable one if that is final.
  const isFirm = second && standsAlone(second) && (second.verdict.status === "ok" || second.stance === "final");
  const stated = first && !standsAlone(first) && isFirm ? second : (first ?? second);
  if (stated === undefined) return unlabelled(prose, grading) ?? failed("the reply holds no verdict");
  const { verdict } = stated;
  // A label outweighs a worse verdict in passing only on a scale, where stray numbers abound.
  const rivals = grading.kind === "scale" && !stated.isObject ? [] : [second?.verdict, unlabelled(prose, grading)];
  const isWorse = (rival?: Outcome<Score>): boolean =>
    rival?.status === "ok" && verdict.status === "ok" && rival.value.value < verdict.value.value;
  return rivals.some(isWorse) ? contradictory : verdict;
}

/** A score for each criterion, in their order. The judge's own total is ignored, and a missing criterion is an error. */
export async function readCriteria(
  reply: ModelReply,
  grading: Grading,
  criteria: readonly string[],
  answer?: string,
): Promise<Outcome<Score[]>> {
  const parts = await partsOf(reply, answer);
  if (parts.status !== "ok") return parts;
  const holdsMarks = (object: JsonObject): boolean =>
    entryOf(object, markKeys) !== undefined || criteria.some((key) => entryOf(object, [key]) !== undefined);
  const last = parts.value.findLast((part) => part.kind === "object" && (!part.value || holdsMarks(part.value)));
  if (last?.kind === "object" && !last.value) return failed("the reply's JSON is broken");
  const object = last?.kind === "object" ? last.value : undefined;
  const scores: Score[] = [];
  for (const key of criteria) {
    const score = object ? criterionIn(object, key, grading) : lastStated(parts.value, grading, [key])?.verdict;
    if (!score) return failed(`the reply gives no verdict for "${key}"`);
    if (score.status !== "ok") return score.status === "error" ? failed(`${key}: ${score.message}`) : score;
    scores.push(score.value);
  }
  return ok(scores);
}

function criterionIn(object: JsonObject, key: string, grading: Grading): Outcome<Score> | undefined {
  const mark = markOf(object, key);
  if (mark === undefined) return undefined;
  if (isObject(mark)) return inObject(mark, grading, grading.keys.flat());
  const reasons = entryOf(object, reasonsKeys);
  return explained(readValue(mark, grading), isObject(reasons) ? entryOf(reasons, [key]) : reasons);
}

/** What an object gives for a criterion: under its key, or in a map or a list of criteria. */
function markOf(object: JsonObject, key: string): Json | undefined {
  const marks = entryOf(object, markKeys);
  const isNamed = (item: Json): boolean =>
    isObject(item) && nameKey(textOf(entryOf(item, ["key", "name", "criterion"]) ?? "")) === nameKey(key);
  const mark = isList(marks) ? marks.find(isNamed) : isObject(marks) ? entryOf(marks, [key]) : undefined;
  return mark ?? entryOf(object, [key]);
}

function inObject(
  object: JsonObject,
  grading: Grading,
  keys: readonly string[],
  depth = 0,
): Outcome<Score> | undefined {
  const value = entryOf(object, keys) ?? entryOf(object, keys.flatMap(totalsOf));
  const reason = entryOf(object, reasonKeys);
  const top = grading.kind === "scale" && (object.max_score ?? object.max ?? object.out_of);
  const stated = typeof value === "number" && typeof top === "number" ? `${value}/${top}` : value;
  if (stated !== undefined && !isObject(stated)) {
    const verdict = readValue(stated, grading);
    return verdict.status === "ok" && holdsWorse(object, verdict.value, grading)
      ? contradictory
      : explained(verdict, reason);
  }
  // A wrapper, as in `{ "evaluation": { "score": 4 } }`. With several objects, none speaks for the whole.
  const [inner, another] = Object.values(object)
    .filter(isObject)
    .filter((one) => one !== entryOf(object, reasonsKeys));
  const wrapped = inner && !another && depth < 3 ? inObject(inner, grading, keys, depth + 1) : undefined;
  return wrapped && explained(wrapped, reason);
}

const totalsOf = (key: string): string[] => [`final_${key}`, `overall_${key}`, `${key}_global`, `${key}_finale`];

function readValue(value: Json, grading: Grading): Outcome<Score> {
  const text = isList(value) || isObject(value) ? "" : String(value).slice(0, 200);
  const verdict = grading.read(text) ?? grading.read(plain(text));
  // A long text may have been cut, and half a secret would not be hidden.
  return verdict ?? failed(`${text.length > 60 ? "what it states" : JSON.stringify(text)} is not a verdict`);
}

interface Candidate {
  readonly verdict: Outcome<Score>;
  readonly stance: Statement["stance"];
  readonly isObject?: boolean;
}

const standsAlone = ({ stance }: Candidate): boolean => stance === "final" || stance === "plain";

/** The last verdict given under one of `keys`. When it is unreadable, an earlier one never stands in for it. */
function lastStated(parts: readonly Part[], grading: Grading, keys: readonly string[]): Candidate | undefined {
  const candidates = parts.flatMap((part, index): Candidate[] => {
    if (part.kind === "prose" || !part.value) return inProse(plain(part.text), grading, keys);
    const verdict = inObject(part.value, grading, keys);
    const lead = parts[index - 1]?.text ?? "";
    const opensLine = /^[\s[]*$/.test(lead.slice(lead.lastIndexOf("\n") + 1));
    return verdict ? [{ verdict, stance: opensLine ? "final" : "aside", isObject: true }] : [];
  });
  const last = candidates.at(-1);
  // JSON revises nothing: where it differs from what came before, it may be the answer's own.
  const readable = candidates.flatMap(({ verdict }) => (verdict.status === "ok" ? verdict : []));
  if (last?.isObject) return last.verdict.status === "ok" ? { ...last, verdict: agreed(last.verdict, readable) } : last;
  if (last === undefined || standsAlone(last)) return last;
  // A sentence may revise a verdict, unless that was final. The score of one aspect revises nothing.
  const rivals = candidates.filter(
    ({ stance }) => stance !== "aside" && (stance === "final" || last.stance === "partial"),
  );
  const firm = rivals.findLast(standsAlone);
  const others = (firm ? [firm] : rivals).map(({ verdict }) => verdict);
  return { stance: (firm ?? last).stance, verdict: agreed((firm ?? last).verdict, [...others, last.verdict]) };
}

function inProse(text: string, grading: Grading, keys: readonly string[]): Candidate[] {
  const used = new Set<string>();
  return statementsIn(text, keys).flatMap(({ key, value, stance }) => {
    // "Note:" and "Evaluation:" also open ordinary remarks, and "PASS:" a verdict's reason.
    const mayBeRemark = (key === "note" || key === "pass" || keys === grading.keys[1]) && !used.has(key);
    if (mayBeRemark && !grading.read(value) && /\S+ \S+ \S|[^\x20-\u024f]{8}/.test(value)) return [];
    used.add(key);
    return [{ verdict: readValue(value, grading), stance }];
  });
}

/** A verdict with no name before it: one that is announced in a sentence, or that opens or closes the reply. */
function unlabelled(text: string, grading: Grading): Outcome<Score> | undefined {
  const lines = text.match(/[^\n #>].*/g) ?? [];
  const isListItem = (line: string): boolean => /^\d+(?:[.):、] ?[^\d ]|\. |, )/.test(line);
  const alone = lines.map((line) => (isListItem(line) ? undefined : grading.read(line.slice(0, 200).trimEnd())));
  const found = [...(alone[0] || alone.at(-1) ? alone : []), ...announcementsIn(text).map(grading.read)];
  const [verdict, ...others] = found.filter((one) => one !== undefined);
  if (verdict === undefined || grading.kind === "scale") return verdict && agreed(verdict, others);
  if (qualifiesAssent(text)) return contradictory;
  const later = sentencesOf(text).flatMap((sentence) => [
    ...(/^\d/.test(sentence) ? [] : [sentence.slice(0, 200)]),
    ...announcementsIn(sentence),
  ]);
  return agreed(verdict, [...others, ...later.flatMap((sentence) => grading.read(sentence) ?? [])]);
}

function agreed(verdict: Outcome<Score>, others: readonly Outcome<Score>[]): Outcome<Score> {
  const gist = (one: Outcome<Score>): unknown => one.status === "ok" && (one.value.label ?? one.value.value);
  return others.every((other) => gist(other) === gist(verdict)) ? verdict : failed("the reply gives several verdicts");
}

function explained(verdict: Outcome<Score>, reason: Json | undefined): Outcome<Score> {
  if (verdict.status !== "ok" || verdict.value.reason) return verdict;
  const text = isList(reason) ? reason.filter((line) => typeof line === "string").join("\n") : reason;
  return typeof text === "string" && text !== "" ? ok({ ...verdict.value, reason: text }) : verdict;
}

function proseOf(parts: readonly Part[]): string {
  return parts
    .map((part) => (part.kind === "prose" ? part.text : "…"))
    .join("")
    .trim();
}
