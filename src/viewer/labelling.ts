import { z } from "zod";
import { invalid } from "../core/errors.ts";
import type { RunInfo } from "../core/run.ts";
import {
  type BlindAnswer,
  blindAnswers,
  type Calibration,
  calibrateRun,
  type Grade,
  gradesOf,
  gradingScaleOf,
  isLabelOn,
  judgedMetrics,
  judgedParts,
  keepLabelled,
  type Label,
  type LabelledFigures,
  labelsFileOf,
  labelsIn,
  metricToCalibrate,
  type SampledAnswer,
  sampleAnswers,
} from "../features/calibrate/index.ts";
import { commandLine } from "../io/shell.ts";
import { type Paging, pageOf } from "../report/pages/case-list.ts";
import { Attempts, metricsOf, type RunMetric } from "../results/attempts.ts";
import { claimUnnamed, isBy, saveLabel } from "./labels-file.ts";
import { type Legend, legendOf } from "./legend.ts";
import { Memo } from "./memo.ts";
import { isName, longestName, ratersOf, spellingIn } from "./raters.ts";
import type { OpenRun, RunCatalog } from "./run-catalog.ts";

export interface LabelQuery {
  readonly metric?: string;
  readonly rater?: string;
  /** The batch, from 1, and how many answers it holds. */
  readonly page?: string;
  readonly size?: string;
}

export interface AgreementQuery extends Pick<LabelQuery, "metric" | "rater"> {
  /** Asks for the corrected score even while it rests on answers that the rater has yet to label. */
  readonly overall?: string;
}

/** The judge against one rater. */
export type AgreementPage = LabelledFigures & Partial<Pick<Calibration, "corrected">>;

/** Answers to grade, with nothing of what any scorer made of them. */
export interface LabelBatch extends Paging {
  readonly suite: string;
  readonly metric: string;
  readonly metrics: readonly string[];
  readonly grades: readonly Grade[];
  /** Whether any number from the first grade to the last may be given too. */
  readonly anyNumber: boolean;
  readonly legend: Legend;
  /** The rater who was named, as the file spells them. */
  readonly rater?: string;
  /** Who has labels in the file, and how many of its labels name nobody. */
  readonly raters: readonly string[];
  readonly unnamed: number;
  /** Each with the rater's earlier grade, if any. */
  readonly answers: readonly (BlindAnswer & { readonly given?: number })[];
  readonly file: string;
  /** How to read the file from a terminal. */
  readonly command: string;
}

const claimSchema = z.object({
  run: z.string(),
  metric: z.string(),
  rater: z.string().max(longestName).refine(isName, "a name needs a letter or a digit"),
});

const labelSchema = z.strictObject({
  ...claimSchema.shape,
  id: z.string(),
  score: z.number(),
  repeat: z.int().positive(),
  answer_hash: z.string(),
});

export type Claim = z.infer<typeof claimSchema>;
export type GivenLabel = z.infer<typeof labelSchema>;

const sizes = { usual: 20, most: 200 };

export class Labelling {
  readonly #catalog: RunCatalog;
  readonly #samples = new Memo<SampledAnswer[]>(2);

  constructor(catalog: RunCatalog) {
    this.#catalog = catalog;
  }

  async batch(run: OpenRun, { metric: wanted, rater: name = "", page, size }: LabelQuery): Promise<LabelBatch> {
    const { info, file: runFile } = run.file;
    const metric = metricOf(info, wanted);
    const grading = gradingScaleOf(metric);
    const file = labelsFileOf(runFile, metric.name);
    const basis = { ...run, key: JSON.stringify([run.key, metric.name]) };
    const sample = this.#samples.get(basis, () => sampleAnswers(run.file, { metric: metric.name }));
    const [shown, paging] = pageOf(
      sample,
      page,
      Math.min(Math.floor(Math.abs(Number(size))) || sizes.usual, sizes.most),
    );
    const { labels } = await labelsIn(file);
    const rater = isName(name) ? spellingIn(labels, name) : undefined;
    const own = rater === undefined ? [] : labelsBy(labels, rater);
    // Raters who worked across a resume may have labelled different answers to a case, and each keeps their own.
    const draws = keepLabelled(run.file, metric.name, keepLabelled(run.file, metric.name, shown, labels), own);
    const answers = [...blindAnswers(run.file, draws, metric)].map((answer) => {
      const label = own.findLast((one) => isLabelOn(one, answer));
      return { ...answer, given: label && grading.read(label.score) };
    });
    return {
      ...paging,
      suite: info.plan.suite,
      metric: metric.name,
      metrics: [...new Set([...judgedMetrics(info), metric].map(({ name }) => name))],
      grades: gradesOf(grading, []),
      anyNumber: grading.grades === undefined,
      legend: legendOf(metric, grading),
      rater,
      raters: ratersOf(labels),
      unnamed: labels.filter((label) => label.rater === undefined).length,
      answers,
      file,
      command: commandLine(["calibrate", runFile], { labels: file, metric: metric.name }),
    };
  }

  async agreement({ file: run }: OpenRun, { metric, rater = "", overall }: AgreementQuery): Promise<AgreementPage> {
    if (!isName(rater)) throw invalid("agreement is shown to a rater, on the answers that they have labelled");
    const { name } = metricOf(run.info, metric);
    const { labels } = await labelsIn(labelsFileOf(run.file, name));
    const own = labelsBy(labels, spellingIn(labels, rater));
    const { corrected, ...figures } = calibrateRun(run, { labels: own, blank: 0 }, name);
    // The judge's mean over the run gives away its grades of the other answers, when they are few or alike.
    return figures.unlabelled === 0 || overall ? { ...figures, corrected } : figures;
  }

  /** Saves only what `calibrate` will take: a score on the scale, for an answer that the run holds. */
  save(body: unknown): Promise<void> {
    const { run: name, metric: wanted, id, score, repeat, rater, answer_hash } = parse(labelSchema, body, "label");
    return this.#catalog.with(name, (run) => {
      const metric = metricOf(run.file.info, wanted);
      const { read, choices } = gradingScaleOf(metric);
      if (read(score) === undefined) throw invalid(`a score of ${metric.name} is ${choices}`);
      const attempt = new Attempts(run.file.info).at(this.#catalog.entry(run, id), repeat);
      const part = judgedParts(attempt, metric.name).find(({ hash }) => hash === answer_hash);
      if (part === undefined) throw invalid("this run has no such answer");
      const label = { id, score, repeat, rater, answer_hash, turn: part.turn };
      return saveLabel(labelsFileOf(run.file.file, metric.name), label);
    });
  }

  /** Puts a rater's name on the labels that have none. */
  claim(body: unknown): Promise<void> {
    const { run, metric, rater } = parse(claimSchema, body, "claim");
    return this.#catalog.with(run, ({ file }) =>
      claimUnnamed(labelsFileOf(file.file, metricOf(file.info, metric).name), rater),
    );
  }
}

const labelsBy = (labels: readonly Label[], rater: string): Label[] => labels.filter((label) => isBy(label, rater));

function parse<T>(schema: z.ZodType<T>, body: unknown, noun: string): T {
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw invalid(`this is not a ${noun}: ${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** The metric named, else the first judge's, else `pass`. */
function metricOf(info: RunInfo, wanted?: string): RunMetric {
  return metricToCalibrate(info, wanted ?? [...judgedMetrics(info), ...metricsOf(info)][0]?.name);
}
