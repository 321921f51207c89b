import { hashOf } from "./hash.ts";
import type { ToolCall } from "./message.ts";

type Calls = readonly ToolCall[];

/**
 * Each turn's own calls, for a target that may list all those of the conversation so far. A call whose id was seen
 * before is left out. Without such an id, it could as well have been made again, and is marked `maybeEarlier`.
 */
export function ownCalls(turns: readonly (Calls | undefined)[]): (Calls | undefined)[] {
  const lists = turns.filter((calls) => calls !== undefined);
  const mayBeCumulative = lists.every((calls, turn) =>
    (lists[turn - 1] ?? []).every((earlier, at) => mayBeSame(earlier, calls[at])),
  );
  const known = new Set<string>();
  let before: Calls = [];
  return turns.map((calls) => {
    if (calls === undefined) return undefined;
    const own = calls.flatMap(({ listing, ...call }, at): ToolCall | [] => {
      if (listing === undefined || listing.isSeen) return call;
      if (isUnique(listing.id) && known.has(keyOf({ ...call, listing }))) return [];
      return mayBeCumulative && at < before.length ? { ...call, maybeEarlier: true } : call;
    });
    for (const call of calls) known.add(keyOf(call));
    before = calls;
    return own;
  });
}

const keyOf = ({ listing, name, arguments: given }: ToolCall): string => hashOf([listing?.id, name, given]);

/** An id such as `call_1` or `functions.book:0` may be counted afresh in each turn, and a bare word may never change. */
const isUnique = (id = ""): boolean => !/^\D*\d{0,3}$/.test(id) || (id.length > 20 && !/\d$/.test(id));

/** A call's id or result may be missing from one account of it. */
function mayBeSame(one: ToolCall, other: ToolCall | undefined): boolean {
  if (other === undefined || one.name !== other.name || hashOf(one.arguments) !== hashOf(other.arguments)) return false;
  return [
    [one.listing?.id, other.listing?.id],
    [one.result, other.result],
  ].every(([a, b]) => a === undefined || b === undefined || hashOf(a) === hashOf(b));
}
