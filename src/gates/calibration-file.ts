import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { invalid, messageOf } from "../core/errors.ts";
import type { Agreement } from "../core/gate.ts";
import { isObject } from "../core/json.ts";
import { isKnownAs, portableHash } from "../core/portable.ts";
import type { PlannedScorer } from "../core/run.ts";
import { shownPath } from "../io/paths.ts";
import { readText } from "../io/text.ts";
import { writeAtomically } from "../io/write.ts";

const format = 1;
const share = z.number().min(0).max(1);

const judgeSchema = z.looseObject({
  metric: z.string(),
  /** The scorer's portable hash: a judge that changes in any way is another judge. */
  scorer: z.string(),
  labelled: z.int().min(1),
  agreement: share,
  low: share,
  high: share,
  kappa: z.number().nullable(),
});
const fileSchema = z.object({ format: z.literal(format), judges: z.array(judgeSchema) });
type KeptJudge = z.output<typeof judgeSchema>;

const fileIn = (folder: string): string => shownPath(join(folder, "calibration.json"));

/** How well this very judge agreed with people, as the suite's `calibration.json` has it. */
export async function agreementOf(suiteFolder: string, scorer: PlannedScorer): Promise<Agreement | undefined> {
  const kept = (await readJudges(fileIn(suiteFolder))).find(
    (one) => one.metric === scorer.name && isKnownAs(scorer, one.scorer),
  );
  return (
    kept && { labelled: kept.labelled, agreement: kept.agreement, low: kept.low, high: kept.high, kappa: kept.kappa }
  );
}

/** Replaces what is kept for one metric of one judge, leaves the others, and gives the file's path. */
export async function keepAgreement(
  suiteFolder: string,
  scorer: PlannedScorer,
  metric: string,
  { labelled, agreement, low, high, kappa }: Agreement,
): Promise<string> {
  const file = fileIn(suiteFolder);
  const judge = { metric, scorer: portableHash(scorer), models: scorer.models, labelled, agreement, low, high, kappa };
  const keyOf = (one: KeptJudge): string => `${one.metric}\0${one.scorer}`;
  const others = (await readJudges(file)).filter((one) => keyOf(one) !== keyOf(judge));
  const judges = [...others, judge].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  const keys = ["format", "judges", ...Object.keys(judge)];
  await writeAtomically(file, `${JSON.stringify({ format, judges }, keys, 2)}\n`);
  return file;
}

async function readJudges(file: string): Promise<KeptJudge[]> {
  if (!existsSync(file)) return [];
  const fix = "restore it from git, or move it away and run `bareme calibrate` again";
  const text = await readText(file, { notify: () => undefined });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw invalid(`is not valid JSON: ${messageOf(error)}`, { file, fix });
  }
  if (isObject(value) && typeof value.format === "number" && value.format > format) {
    throw invalid(`is in format ${value.format}, and this Barème reads format ${format}`, {
      file,
      fix: "update Barème",
    });
  }
  const { data } = fileSchema.safeParse(value);
  if (data === undefined) throw invalid("is not a calibration that Barème wrote", { file, fix });
  return data.judges;
}
