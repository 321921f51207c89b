import * as z from "zod";
import { knownField } from "../../../core/case-field.ts";

const attribute = z
  .string()
  .refine((name) => knownField(name) === undefined, "is the name of a field of cases, so an attribute needs another");
const grid = z.record(attribute, z.array(z.string().min(1)).min(1));

/** The file that `generate.personas` names. Its prompts see each attribute by its name. */
export const personasFile = z.strictObject({
  personas: grid.describe("The values of each attribute of a persona"),
  topics: grid.optional().describe("The values of each attribute of a question, dealt apart from the personas"),
  question: z.string().min(1).describe("The prompt that asks for a persona's situation and question"),
  truth: z.string().min(1).describe("The prompt that asks for the ground truth of that question"),
  articles: z.boolean().optional().describe("Whether the ground truth must cite articles of French law"),
});
export type PersonasFile = z.output<typeof personasFile>;
