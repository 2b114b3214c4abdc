// What the watcher knows about each worker, left where other commands can read it. Losing a note loses no mail.
import { readNote, remove, replaceFile } from './files.ts';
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
