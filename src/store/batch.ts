import { SwarmqError } from '../message/errors.ts';
import { type Store, UnknownIdError } from './admit.ts';
import type { Drop } from './inbox.ts';
import { acceptDrop, finishPickup, type Taken } from './pickup.ts';

/** Picks up files that were found together. */
export function pickUpAll(store: Store, drops: Drop[]): void {
  for (const taken of acceptDrops(store, drops)) finishPickup(store.layout, taken);
}

/** Accepts each file in its turn, but for those whose `after` names one that comes later. */
export function* acceptDrops(store: Store, drops: Drop[], onError = rethrow): Generator<Taken> {
  let waiting = drops.map((drop): { drop: Drop; fault?: UnknownIdError } => ({ drop }));
  for (let [count, isLast] = [Number.POSITIVE_INFINITY, false]; waiting.length > 0; isLast = waiting.length === count) {
    const round = waiting;
    const needs = new Map(round.map(({ fault }) => [fault?.id, fault?.needs]));
    [count, waiting] = [round.length, []];
    for (const { drop, fault } of round) {
      try {
        const taken = acceptDrop(store, drop, isLast ? fault && (cycleOf(needs, fault.id) ?? fault) : undefined);
        if (taken) yield taken;
      } catch (error) {
        if (error instanceof UnknownIdError) waiting.push({ drop, fault: error });
        else onError(error);
      }
    }
  }
}

function rethrow(error: unknown): void {
  throw error;
}

function cycleOf(
  needs: Map<string | undefined, string | undefined>,
  start: string | undefined,
): SwarmqError | undefined {
  const path = new Set<string>();
  let id = start;
  for (; id !== undefined && !path.has(id); id = needs.get(id)) path.add(id);
  return id !== undefined && id === start
    ? new SwarmqError(`after makes a cycle: ${[...path, id].join(' waits for ')}`)
    : undefined;
}
