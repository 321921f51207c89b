import { onTestFinished } from "vitest";
import { Secrets } from "../../src/core/secrets.ts";
import { StepClock } from "../../src/engine/step-clock.ts";
import { openModels } from "../../src/models/index.ts";

/** One run's models in this process, with the notices that they gave. */
export function modelsIn(env = {}, files = {}) {
  const notices = [];
  const secrets = new Secrets();
  const models = openModels({
    env,
    secrets,
    notify: (text) => notices.push(text),
    readText: async (path) => files[path],
  });
  onTestFinished(models.close);
  return { ...models, notices, secrets };
}

/** Runs `work` as one step: its result or `error`, with its `spans` and its `seconds` of latency. */
export async function step(work, timeout = 60) {
  const clock = new StepClock(1, "", timeout);
  const result = await clock.run(work).catch((error) => ({ error }));
  return { ...result, spans: clock.spans, seconds: clock.seconds };
}

export const ask = (model, content = "Hello", rest = {}) =>
  step((context) => model.generate({ messages: [{ role: "user", content }], ...rest }, context));

export const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
