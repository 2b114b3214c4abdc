// What `at` and `after` still ask of a message. It follows from the journals and the clock alone.
import { isFinal, isInDoubt, rulesOf } from '../message/states.ts';
import { isoTime } from '../message/time.ts';
import { readSound, type Stored } from './journal.ts';
import type { Layout } from './layout.ts';

export type Schedule =
  | { verdict: 'ready'; since: number }
  | { verdict: 'cancelled' | 'expired'; reason: string }
  /** It is to be judged again at `due`, or when one that it `needs` changes. */
  | { verdict: 'waits'; reason: string; due: number; needs: Stored[] };

export function scheduleOf(layout: Layout, { after = [], at = 0, arrived, ttl }: Stored): Schedule {
  const needs: Stored[] = [];
  let since = Math.max(arrived, at);
  for (const id of after) {
    const needed = attemptsOf(layout, id).at(-1);
    if (!needed) return { verdict: 'cancelled', reason: `it needs ${id}, whose record is gone or damaged` };
    if (hasSucceeded(needed)) since = Math.max(since, changedAt(needed));
    else if (isFinal(needed)) return { verdict: 'cancelled', reason: `it needs ${describe(needed)}` };
    else needs.push(needed);
  }

  const [doubt] = needs.filter(isInDoubt).sort((a, b) => changedAt(a) - changedAt(b));
  const patienceEnds = doubt && ttl !== null ? Math.max(arrived, at, changedAt(doubt)) + ttl : Number.POSITIVE_INFINITY;
  if (doubt && Date.now() >= patienceEnds)
    return { verdict: 'expired', reason: `its ttl ran out while it waited for ${describe(doubt)}` };
  const [first] = needs;
  if (first) {
    const others = needs.length > 1 ? `, and for ${needs.length - 1} more` : '';
    return { verdict: 'waits', reason: `it waits for ${describe(doubt ?? first)}${others}`, due: patienceEnds, needs };
  }
  return Date.now() < at
    ? { verdict: 'waits', reason: `it is scheduled for ${isoTime(at)}`, due: at, needs }
    : { verdict: 'ready', since };
}

/** A message, then each retry of it, up to the one that counts. */
export function attemptsOf(layout: Layout, id: string): Stored[] {
  const attempts: Stored[] = [];
  for (let next = readSound(layout, id); next && !attempts.some((earlier) => earlier.id === next?.id); ) {
    attempts.push(next);
    next = next.retriedAs && !hasSucceeded(next) ? readSound(layout, next.retriedAs) : undefined;
  }
  return attempts;
}

const hasSucceeded = (message: Stored): boolean => rulesOf(message).exit === 0;

const changedAt = ({ history }: Stored): number => history.at(-1)?.at ?? 0;

const describe = ({ id, state }: Stored): string => `${id}, which is ${state === 'error' ? 'in error' : state}`;
