// Finding messages for commands. What is found is up to date, watcher or not.

import { basename, extname } from 'node:path';
import { SwarmqError, shown } from '../message/errors.ts';
import { arrivalOrder, isScheduled } from '../message/message.ts';
import { NAME } from '../message/names.ts';
import { rulesOf } from '../message/states.ts';
import { READ_ONLY, unless } from '../store/disk/files.ts';
import { pickUpAll } from '../store/intake/batch.ts';
import { finishedDrops, listDrops, listInboxes } from '../store/intake/inbox.ts';
import type { Layout } from '../store/layout.ts';
import { allIds, openIds, readMessage, type Stored } from '../store/mail/journal.ts';
import { ownerOf } from '../store/mail/outbox.ts';
import { refresh } from '../store/mail/refresh.ts';
import { scheduleOf } from '../store/mail/schedule.ts';
import { mend } from '../store/mail/transition.ts';
import { readLast } from '../store/notes.ts';
import { runningWatcher } from '../store/seat.ts';
import type { Queue } from './queue.ts';

export function upToDate({ layout }: Queue, message: Stored): Stored {
  // With no watcher, what it waits for may have expired unseen, and so on up the line.
  const line = new Map([[message.id, message]]);
  for (const each of isScheduled(message) && !runningWatcher(layout) ? line.values() : []) {
    const schedule = isScheduled(each) && scheduleOf(layout, each);
    for (const needed of schedule && schedule.verdict === 'waits' ? schedule.needs : []) line.set(needed.id, needed);
  }
  return [...line.values()]
    .reverse()
    .map((each) => refreshed(layout, each))
    .pop() as Stored;
}

const refreshed = (layout: Layout, message: Stored): Stored =>
  unless(READ_ONLY, () => refresh(layout, mend(layout, message))) ?? message;

/** The message that `ID`, `WORKER/ID` or `WORKER/NAME` means. */
export function findMessage(queue: Queue, ref: string): Stored {
  const message = tryFindMessage(queue, ref);
  if (message) return message;
  throw new SwarmqError(`the file for ${shown(ref)} is still being written`, 'Try again when it is closed.');
}

/** Undefined while the file that the name means has yet to be picked up: an earlier drop's result is not its result. */
export function tryFindMessage(queue: Queue, ref: string): Stored | undefined {
  const { layout } = queue;
  const [, worker, name = ref] = /^([^/]+)\/(.+)$/s.exec(ref) ?? [];
  const isAddress = worker !== undefined && NAME.test(worker);
  if (isAddress && !collect(queue, worker, (file) => file === name || basename(file, extname(file)) === name))
    return undefined;
  if (!worker && !readMessage(layout, name)) collectAll(queue);

  const byId = readMessage(layout, name);
  const owner = isAddress ? ownerOf(layout, { worker, name }) : undefined;
  const message = owner ? readMessage(layout, owner) : (worker ?? byId?.worker) === byId?.worker && byId;
  if (message) return upToDate(queue, message);
  const nextStep = queue.config.workers.has(ref)
    ? 'That is a worker; give an id or WORKER/NAME.'
    : 'See `swarmq list`.';
  throw new SwarmqError(`no message is known as ${shown(ref)}`, nextStep);
}

/** A worker's open task, else its last delivered message. */
export function currentMessage(queue: Queue, worker: string): Stored | undefined {
  const { layout, config } = queue;
  const task = readLast(layout, worker, 'task');
  const isOpen = (message: Stored | undefined): boolean =>
    message !== undefined && rulesOf(message).holdsWorker === true;
  const ofMembers = (config.pools.get(worker) ?? []).map(({ name }) => readLast(layout, name, 'task'));
  const current =
    [task, ...ofMembers.filter((each) => each?.worker === worker)].find(isOpen) ?? readLast(layout, worker);
  return current && upToDate(queue, current);
}

/** Messages in order of arrival. One whose record is damaged is passed to `onDamage`, and stops nothing. */
export function listMessages(queue: Queue, which: 'open' | 'all', onDamage?: (error: SwarmqError) => void): Stored[] {
  collectAll(queue);
  const read = (id: string): Stored[] => {
    try {
      const message = readMessage(queue.layout, id);
      return message ? [message] : [];
    } catch (error) {
      if (!(error instanceof SwarmqError)) throw error;
      onDamage?.(error);
      return [];
    }
  };
  return (which === 'open' ? openIds : allIds)(queue.layout)
    .flatMap(read)
    .sort(arrivalOrder)
    .map((message) => refreshed(queue.layout, message));
}

export function collectAll(queue: Queue): void {
  if (runningWatcher(queue.layout)) return;
  for (const worker of listInboxes(queue.layout).workers) collect(queue, worker, () => true);
}

/** Picks up an inbox if it has a wanted file. False when such a file is left. */
function collect({ layout, config }: Queue, worker: string, isWanted: (file: string) => boolean): boolean {
  const drops = listDrops(layout, worker);
  if (!drops.some(({ file }) => isWanted(file))) return true;
  // The watcher keeps the order of files that came together, so with one running only the wanted file is taken.
  const taken = runningWatcher(layout) ? drops.filter(({ file }) => isWanted(file)) : drops;
  unless(READ_ONLY, () => pickUpAll({ layout, config }, finishedDrops(taken)));
  return !listDrops(layout, worker).some(({ file }) => isWanted(file));
}
