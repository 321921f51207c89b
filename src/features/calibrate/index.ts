export { calibrate, writeLabelSheet } from "./calibrate.ts";
export { type Calibration, calibrateRun } from "./calibration.ts";
export { type Grade, gradesOf, judgedMetrics, markingOf, metricToCalibrate } from "./grades.ts";
export type { Label, Labels } from "./label.ts";
export { readLabels } from "./labels.ts";
export { type BlindAnswer, blindAnswers, type Draw, drawAnswers } from "./sample.ts";
