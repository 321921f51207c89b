import { expect, test } from "vitest";
import { Outbox } from "./outbox.ts";

test("what waits for a stalled collector is bounded, and every span is either sent or counted", async () => {
  let resume: () => void;
  const stalled = new Promise((resolve) => {
    resume = resolve;
  });
  let sent = 0;
  const outbox = new Outbox({
    async deliver(spans) {
      await stalled;
      sent += spans.length;
    },
    hurry: () => resume(),
    close: async () => undefined,
  });
  const span = { attributes: { text: "x".repeat(100_000) }, events: [], status: {} };
  for (let given = 0; given < 1000; given++) outbox.onEnd(span);
  await outbox.shutdown();
  expect(sent).toBeGreaterThan(300);
  expect(sent).toBeLessThanOrEqual(320);
  expect(outbox.loss).toEqual({ spans: 1000 - sent, reason: "it did not keep up with the run" });
});
