export { calibrate, writeLabelSheet } from "./calibrate.ts";
export { type Calibration, calibrateRun, type LabelledFigures } from "./calibration.ts";
export { type Grade, type GradingScale, gradesOf, gradingScaleOf, judgedMetrics, metricToCalibrate } from "./grades.ts";
export { judgedParts } from "./judged-parts.ts";
export type { Label, LabelSet } from "./labels.ts";
export { readLabels } from "./labels.ts";
export { type BlindAnswer, blindAnswers, type SampledAnswer, sampleAnswers } from "./sample.ts";
export { isLabelOn, keepLabelled, labelsFileOf, labelsIn, type Subject } from "./viewer-labels.ts";
