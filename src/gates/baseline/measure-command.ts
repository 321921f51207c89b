import { isAbsolute } from "node:path";
import type { Plan } from "../../core/run.ts";
import { hidden } from "../../core/secrets.ts";
import { variantName } from "../../core/variant.ts";
import { shownPath, suiteHere } from "../../io/paths.ts";

/** Past this many, it is simpler to measure all the cases. */
export const mostNamed = 10;

/** The arguments of the `bareme baseline` that measures some of a run's cases, or all, as that run did. */
export function measureCommand(
  { source, overrides, variant }: Plan,
  ids: readonly string[] = [],
  ...switches: string[]
): string[] {
  const shown = (path: string | undefined): string | undefined => (path && isAbsolute(path) ? shownPath(path) : path);
  const flags = Object.entries({
    cases: shown(overrides.cases),
    model: overrides.model,
    "model-url": overrides.modelUrl,
    judge: overrides.judge,
    "judge-url": overrides.judgeUrl,
    "judge-prompt": shown(overrides.judgePrompt),
    variant: variant && variantName(variant),
  });
  return [
    "baseline",
    suiteHere(source) ?? "SUITE",
    ...switches,
    ...flags.flatMap(([name, value]) => (value ? [`--${name}`, value.includes(hidden) ? "URL" : value] : [])),
    ...(ids.length > mostNamed ? [] : ids.flatMap((id) => ["--only", `id=${id}`])),
  ];
}
