import * as z from "zod";

/** What `audit` cannot see on disk, and takes on the suite's word. */
export const declared = z
  .strictObject({
    referencesReviewed: z.boolean().describe("A second person has reviewed the cases' references"),
    requiredCheck: z.boolean().describe("The pipeline must pass before a change is merged"),
  })
  .partial()
  .describe("What audit cannot see on disk. It earns points, and is shown as declared");
