export { doctor } from "./doctor.ts";
export { checkKey } from "./key-check.ts";
export { drawExamination, type Examination, type ModelCheck } from "./render.ts";
