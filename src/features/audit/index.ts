export { audit } from "./audit.ts";
export type { Audit } from "./grade.ts";
