import * as z from "zod";
import type { Case } from "../core/case.ts";
import { fieldOf, knownField } from "../core/case-field.ts";
import type { Json } from "../core/json.ts";
import { ok, skipped } from "../core/outcome.ts";
import { scorerKind } from "../core/resources.ts";
import type { Scorer } from "../core/scorer.ts";
import { metricName } from "./metric-name.ts";
import type { Article } from "./references/articles.ts";

export const references = scorerKind({
  options: z.strictObject({
    name: metricName.describe('The metric\'s name. Default: "references".'),
    fields: z
      .array(z.string().min(1))
      .min(1)
      .optional()
      .describe("The fields of a case that cite the right articles. Default: its reference."),
  }),
  async build({ name = "references", fields = ["reference"] }): Promise<Scorer> {
    const { citedArticles, describeArticle, sameArticle } = await import("./references/articles.ts");
    const proseIn = (testCase: Case, field: string): string =>
      proseOf((knownField(field) === "reference" ? testCase.references : undefined) ?? fieldOf(testCase, field));
    const expected = (testCase: Case): Article[] =>
      citedArticles(fields.map((field) => proseIn(testCase, field)).join("\n"));
    return {
      name,
      kind: "references",
      identity: { fields },
      metrics: [{ name, scale: [0, 1], kind: "score" }],
      reads: fields.flatMap((field) => (knownField(field) === "reference" ? [field, "references"] : field)),
      applies: (testCase) => (fields.some((field) => citedArticles(proseIn(testCase, field)).length > 0) ? [name] : []),
      score(testCase, answer) {
        const wanted = expected(testCase);
        if (wanted.length === 0) return { [name]: skipped(`no article is cited in ${fields.join(", ")}`) };
        const cited = citedArticles(proseOf(answer.value ?? answer.text));
        const missing = wanted.filter((article) => !cited.some((other) => sameArticle(article, other)));
        const value = (wanted.length - missing.length) / wanted.length;
        const reason = `does not cite ${missing.map(describeArticle).join(", ")}`;
        return { [name]: ok(missing.length > 0 ? { value, reason } : { value }) };
      },
    };
  },
});

/** Every text within a value, one to a line. */
function proseOf(value: Json | undefined): string {
  if (typeof value === "string") return value;
  return typeof value === "object" && value !== null ? Object.values(value).map(proseOf).join("\n") : "";
}
