import type { RunReader } from "../../core/run.ts";
import { confirmations } from "../../engine/reasks.ts";
import type { Work } from "../../engine/work.ts";

/**
 * A baseline gate's re-asks, for one case at a time: when every answer is degraded, the first case confirmed settles the
 * gate. Each re-ask is judged afresh, since one unlucky verdict used again would confirm a fall that a real run clears.
 */
export function* sparingConfirmations(run: RunReader): Generator<Work[]> {
  let width = 1;
  let leader: number | undefined;
  for (const round of confirmations(run)) {
    const positions = [...new Set(round.map(({ entry }) => entry.position))];
    // A case that cleared itself shows that many may have to be asked, and each round has its cost.
    if (leader !== undefined && positions[0] !== leader) width *= 2;
    leader = positions[0];
    const taken = new Set(positions.slice(0, width));
    yield round.filter(({ entry }) => taken.has(entry.position));
  }
}
