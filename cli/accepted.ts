import type { Queue } from '../src/broker/queue.ts';
import { NO_WATCHER, summariser } from '../src/broker/summary.ts';
import { EXIT } from '../src/message/errors.ts';
import type { Stored } from '../src/store/mail/journal.ts';
import { runningWatcher } from '../src/store/seat.ts';
import { print, printJson, say } from './output.ts';

export function printAccepted(queue: Queue, message: Stored, json: boolean | undefined): void {
  if (json) printJson(summariser(queue)(message));
  else print(message.id);
  warnIfRejected(message);
}

export function warnIfUnwatched({ layout }: Queue): void {
  if (!runningWatcher(layout)) say(`swarmq: ${NO_WATCHER}`);
}

/** A message that is refused as it arrives is stored all the same, and has an id. */
export function warnIfRejected({ id, state, reason }: Pick<Stored, 'id' | 'state' | 'reason'>): void {
  if (state !== 'rejected') return;
  say(`swarmq: ${id} is rejected: ${reason}`);
  process.exitCode = EXIT.refused;
}
