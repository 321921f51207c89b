import { scenarios, simulate } from "./gate-simulation.ts";

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

console.log("| Scenario | Trials | Blocks | Promised | Extra answers |\n|---|--:|--:|--:|--:|");
for (const scenario of scenarios) {
  const { name, atMost, atLeast, before } = scenario;
  const trials = before.length > 100 ? 2000 : 10_000;
  const { blocked, extraAnswers } = simulate(scenario, trials);
  const promised = atMost ? `at most ${percent(atMost)}` : atLeast ? `at least ${percent(atLeast)}` : "";
  console.log(
    `| ${name} | ${trials.toLocaleString("en")} | ${percent(blocked)} | ${promised} | ${extraAnswers.toFixed(1)} |`,
  );
  if (blocked > (atMost ?? 1) || blocked < (atLeast ?? 0)) process.exitCode = 1;
}
