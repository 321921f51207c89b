export { type DoctorReport, doctor, type ModelCheck } from "./doctor.ts";
export { checkKey } from "./key-check.ts";
export { drawDoctorReport } from "./render.ts";
