// What the watcher knows about each worker, left where other commands can read it. Losing a note loses no mail.
import { READ_ONLY, readNote, remove, replaceFile, statOf, unless } from './files.ts';
import { readMessage, type Stored } from './journal.ts';
import type { Layout } from './layout.ts';

/** Why a worker's mail is held. */
export const readHold = (layout: Layout, worker: string): string | undefined => readNote(layout.holds(worker));

export function writeHold(layout: Layout, worker: string, reason: string): void {
  if (reason) replaceFile(layout, layout.holds(worker), reason);
  else remove(layout.holds(worker));
}

/** The message that was last handed to a worker. */
export const readLast = (layout: Layout, worker: string): Stored | undefined =>
  readMessage(layout, readNote(layout.last(worker)) ?? '');

export const writeLast = (layout: Layout, { worker, id }: Stored): void => replaceFile(layout, layout.last(worker), id);

/** Why a worker is paused, if it is. */
export const readPause = (layout: Layout, worker: string): string | undefined =>
  statOf(layout.paused(worker)) && readNote(layout.paused(worker));

export function writePause(layout: Layout, worker: string, reason: string | undefined): void {
  if (reason === undefined) remove(layout.paused(worker));
  else replaceFile(layout, layout.paused(worker), reason, true);
}

/** The last notice of a limit that a worker showed. */
export interface LimitNote {
  notice: string;
  /** Null when only a person can end it. */
  endsAt: number | null;
  isShown: boolean;
}

export function readLimit(layout: Layout, worker: string): LimitNote | undefined {
  try {
    return statOf(layout.limits(worker)) && JSON.parse(readNote(layout.limits(worker)) ?? '');
  } catch {
    return undefined;
  }
}

export const writeLimit = (layout: Layout, worker: string, note: LimitNote): void =>
  unless(READ_ONLY, () => replaceFile(layout, layout.limits(worker), JSON.stringify(note)));
