import { expiresAt } from '../message/message.ts';
import type { Kind, Priority } from '../message/options.ts';
import { isFinal, type State } from '../message/states.ts';
import { readBody } from '../store/bodies.ts';
import type { Stored } from '../store/journal.ts';
import { type DialogNote, readHold, type ShownDialog, shownPart } from '../store/notes.ts';
import { runningWatcher } from '../store/seat.ts';
import type { Queue } from './queue.ts';

/** A message as commands print it. */
export interface Summary {
  id: string;
  /** The name of its file's markers, if it was dropped. */
  name: string | null;
  worker: string;
  kind: Kind;
  from: string;
  priority: Priority;
  state: State;
  final: boolean;
  reason: string;
  text: string;
  arrived: string;
  expires: string | null;
  updated: string;
}

export const NO_WATCHER = 'no watcher is running; start one with `swarmq watch --detach`';

export const isoTime = (ms: number): string => new Date(Math.min(ms, 8.64e15)).toISOString();

/** Makes a function that sums messages up. It reads each worker's reason for holding mail once. */
export function summariser(queue: Queue): (message: Stored) => Summary {
  const reasons = new Map<string, string>();
  const waitsFor = ({ worker, claim }: Stored): string => {
    if (!reasons.has(worker)) reasons.set(worker, heldBy(queue, worker));
    return claim && reasons.get(worker) !== NO_WATCHER ? 'it is being delivered' : (reasons.get(worker) as string);
  };
  return (message) => ({
    id: message.id,
    name: message.drop?.name ?? null,
    worker: message.worker,
    kind: message.kind,
    from: message.from,
    priority: message.priority,
    state: message.state,
    final: isFinal(message),
    reason: message.state === 'queued' ? waitsFor(message) : message.reason,
    text: message.text,
    arrived: isoTime(message.arrived),
    expires: message.ttl === null ? null : isoTime(expiresAt(message)),
    updated: isoTime(message.history.at(-1)?.at ?? message.arrived),
  });
}

export function withDialog(summary: Summary, dialogs: DialogNote[]): Summary & { dialog?: ShownDialog } {
  const found = dialogs.find(({ task }) => task === summary.id);
  return found ? { ...summary, dialog: shownPart(found) } : summary;
}

export const notRegistered = (worker: string): string =>
  `${worker} is not registered; add it with \`swarmq worker add ${worker}\``;

function heldBy({ layout, config }: Queue, worker: string): string {
  if (!config.workers.has(worker)) return notRegistered(worker);
  if (!runningWatcher(layout)) return NO_WATCHER;
  return readHold(layout, worker) || 'it is waiting its turn';
}

export interface Details extends Summary {
  body: string;
  /** The whole of the worker's turn, as far as it is known. */
  reply: string;
  history: { at: string; state: State; reason: string; text: string; via: string | null }[];
}

export function detailsOf(queue: Queue, message: Stored): Details {
  const steps = message.history.map(({ at, state, reason = '', text = '', via }) => ({
    at: isoTime(at),
    state,
    reason,
    text,
    via: via ?? null,
  }));
  return {
    ...summariser(queue)(message),
    body: readBody(queue.layout, message),
    reply: message.history.findLast(({ reply }) => reply)?.reply ?? '',
    history: [{ at: isoTime(message.arrived), state: 'queued', reason: '', text: '', via: null }, ...steps],
  };
}
