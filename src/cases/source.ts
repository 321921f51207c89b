import * as z from "zod";
import { fileOptions } from "../core/record.ts";

const name = z.string().min(1);

const columns = {
  fields: z
    .record(name, name)
    .optional()
    .describe("The column, or nested path, that fills each field of a case, as in { input: Frage }"),
  optionalFields: z.record(name, name).optional().describe("Like fields, for columns that the source may lack"),
  keep: z
    .array(name)
    .optional()
    .describe("Columns that are ordinary fields, although their names are, or look like, names that Barème knows"),
  mayBeBlank: z
    .array(name)
    .optional()
    .describe("Ordinary fields whose blank cells reach a prompt as empty text, with a warning, and are no error"),
  firstChoice: z
    .literal([0, 1])
    .optional()
    .describe("The number of the first choice, where references are numbers and do not show it"),
};

const fileSource = z.strictObject({
  file: name.describe("A JSON Lines, JSON, YAML, CSV, xlsx or Parquet file, relative to the suite"),
  ...columns,
  ...fileOptions,
});

const hubSource = z.strictObject({
  hub: name.describe("A dataset on the Hugging Face Hub, as owner/name"),
  split: name.optional().describe("The dataset's split, such as test"),
  config: name.optional().describe("The dataset's configuration, where it has several"),
  revision: name.optional().describe("A branch, tag or commit of the dataset"),
  ...columns,
});

export const caseSource = z.union([name.describe("A file of cases, relative to the suite"), fileSource, hubSource]);
export type CaseSource = z.output<typeof caseSource>;
export type ColumnOptions = Pick<z.output<typeof fileSource>, keyof typeof columns>;

export const verifyOptions = z.strictObject({
  counts: z.record(name, z.int().min(0)).optional().describe("How many cases each category must have"),
  phrasesInSources: z
    .boolean()
    .optional()
    .describe("Set to false when required phrases are computed or translated, and so are not in the corpus"),
});
export type VerifyOptions = z.output<typeof verifyOptions>;
