import type { Change } from '../message/message.ts';
import { isFinal } from '../message/states.ts';
import { recordState } from './events.ts';
import { remove } from './files.ts';
import { removeJob } from './jobs.ts';
import { append, isListedOpen, type Stored, unlist } from './journal.ts';
import { unlistKey } from './keys.ts';
import type { Layout } from './layout.ts';
import { notifyOfState } from './notify.ts';
import { isPublished, publish } from './outbox.ts';
import { withdrawSteering } from './steer.ts';
import { countDeparture } from './tallies.ts';

export type StateChange = Omit<Extract<Change, { type: 'state' }>, 'type'>;

/** Moves a message to a new state: journal, then markers. Undefined when the move is not allowed, or came too late. */
export function transition(layout: Layout, message: Stored, change: StateChange): Stored | undefined {
  const changed = append(layout, message, { type: 'state', ...change });
  if (!changed) return undefined;
  recordState(layout, changed);
  if (changed.history.length === 1) countDeparture(layout, changed.worker);
  return retire(layout, publish(layout, changed));
}

/** Finishes what a crash left undone after a change reached the journal. */
export function mend(layout: Layout, message: Stored): Stored {
  if (!isListedOpen(layout, message.id)) return message;
  return retire(layout, isPublished(layout, message) ? message : publish(layout, message));
}

/** What follows from a state, once its markers are written. */
export function retire(layout: Layout, message: Stored): Stored {
  notifyOfState(layout, message);
  if (!isFinal(message)) return message;
  removeJob(layout, message.id);
  remove(layout.hooks(message.id));
  withdrawSteering(layout, message);
  unlistKey(layout, message);
  unlist(layout, message.id);
  return message;
}
