import type { Queue } from '../src/broker/queue.ts';
import { NO_WATCHER, summariser } from '../src/broker/summary.ts';
import type { Stored } from '../src/store/journal.ts';
import { runningWatcher } from '../src/store/seat.ts';
import { print, printJson, say } from './output.ts';

export function printAccepted(queue: Queue, message: Stored, json: boolean | undefined): void {
  if (json) printJson(summariser(queue)(message));
  else print(message.id);
}

export function warnIfUnwatched({ layout }: Queue): void {
  if (!runningWatcher(layout)) say(`swarmq: ${NO_WATCHER}`);
}
