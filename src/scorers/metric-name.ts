import * as z from "zod";

/** A dot is kept for the parts of a metric, as in `recall.vector`. */
export const metricName = z
  .string()
  .regex(/^[^.]+$/, "a metric's name cannot be empty or hold a dot")
  .optional();
