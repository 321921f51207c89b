import * as z from "zod";
import { invalid, messageOf } from "../core/errors.ts";
import { scorerKind } from "../core/resources.ts";
import type { Scorer } from "../core/scorer.ts";
import { withinTimeLimit } from "../text/time-limit.ts";
import { metricName } from "./metric-name.ts";
import { checkMetric, quote, verdict } from "./verdict.ts";

const pattern = z.string().min(1).describe("A JavaScript regular expression, without slashes.");
const settings = z.strictObject({
  pattern,
  name: metricName.describe('The metric\'s name. Default: "regex".'),
  flags: z
    .string()
    .regex(/^[imsuv]*$/, "flags are among i, m, s, u and v")
    .optional()
    .describe("i: ignore case. m: ^ and $ match at each line. s: a dot matches a line end."),
  forbid: z.boolean().optional().describe("Pass when the pattern is absent."),
});

export const regex = scorerKind({
  options: z.union([pattern, settings]),
  async build(options): Promise<Scorer> {
    const given: z.output<typeof settings> = typeof options === "string" ? { pattern: options } : options;
    const { name = "regex", flags = "", forbid = false } = given;
    const expression = compile(given.pattern, flags);
    const shown = `/${expression.source}/${flags}`;
    return {
      name,
      kind: "regex",
      identity: { pattern: given.pattern, flags, forbid },
      metrics: [checkMetric(name)],
      applies: () => [name],
      score(_, { text, alsoSaid }) {
        const texts = forbid && alsoSaid ? [text, alsoSaid] : [text];
        // A program's closing line end would defeat every pattern that ends in `$`.
        const match = withinTimeLimit(`the pattern ${shown}`, () =>
          texts.map((one) => expression.exec(one.trim())).find(Boolean),
        );
        if (forbid) return { [name]: verdict(match ? `says ${quote(match[0])}, which matches ${shown}` : undefined) };
        return { [name]: verdict(match ? undefined : `does not match ${shown}`) };
      },
    };
  },
});

/** Without the `u` flag, `\p{L}` silently means `p{L}`. With it, a harmless `\-` is an error. */
function compile(source: string, flags: string): RegExp {
  const needsUnicode = /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(source) && !/[uv]/.test(flags);
  try {
    return new RegExp(source, needsUnicode ? `${flags}u` : flags);
  } catch (error) {
    const fix = source.startsWith("(?i)") ? "write flags: i in place of (?i)" : "use JavaScript's syntax";
    throw invalid(messageOf(error), { fix });
  }
}
