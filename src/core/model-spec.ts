import * as z from "zod";

const modelOptions = z.strictObject({
  id: z.string(),
  baseUrl: z.string().optional(),
  apiKey: z.string().optional(),
  temperature: z.number().min(0).optional(),
  maxTokens: z.int().positive().optional(),
  concurrency: z.int().positive().optional(),
});

/** How a suite names a model: `provider:model`, or that under `id` with settings. */
export const modelSpec = z.union([z.string(), modelOptions]);
export type ModelSpec = z.output<typeof modelSpec>;
