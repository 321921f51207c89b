import * as z from "zod";
import { judgeSpec } from "../scorers/judge/judge-model.ts";

const text = z.string().regex(/\S/, "this cannot be blank");

export const categoryOptions = z.strictObject({
  like: text.optional().describe("A built-in category whose settings this one starts from"),
  ask: z
    .union([text, z.array(text).min(1)])
    .optional()
    .describe("What kind of question to write. The cases of the category take the items of a list in turn"),
  expects: z
    .enum(["answer", "absence", "refusal"])
    .optional()
    .describe("answer (the default); absence, a refusal since no document answers; refusal, whatever they hold"),
  documents: z.int().min(1).max(4).optional().describe("How many documents a case must quote; 1 by default"),
  translated: z.boolean().optional().describe("Whether the question is in another language than its document"),
  seeks: text.optional().describe("A regular expression: the lines that match it are drafted from first"),
});
export type CategoryOptions = z.output<typeof categoryOptions>;

export const generateOptions = z.strictObject({
  model: judgeSpec.optional().describe("The model that drafts. --model supplies or replaces it"),
  draws: z
    .int()
    .min(1)
    .max(50)
    .optional()
    .describe("The most drafts drawn for one case; by default 10, and 5 on average"),
  language: z
    .string()
    .regex(/^[a-z]{2,3}$/, "write a language's code, such as fr")
    .optional()
    .describe("The language to write in, such as fr; by default, that of each document"),
  instructions: text.optional().describe("More to tell the model, such as who the users are: a file, or the text"),
  categories: z
    .record(text, z.union([text, categoryOptions]))
    .optional()
    .describe("What kind of question each category of your own holds"),
  personas: text.optional().describe("A YAML file with a grid of personas and prompts, to draft from instead"),
});
export type GenerateSettings = z.output<typeof generateOptions>;
