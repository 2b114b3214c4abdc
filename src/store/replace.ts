import { arrivalOrder } from '../message/message.ts';
import { isFinal } from '../message/states.ts';
import { reread, type Stored } from './journal.ts';
import { listKey, withKey } from './keys.ts';
import type { Layout } from './layout.ts';
import { transition } from './transition.ts';

/** Of the mail to this message's address with its key, cancels all that waits but the latest. That may cancel this one. */
export function supersede(layout: Layout, message: Stored): Stored {
  if (message.replace === undefined || isFinal(message)) return message;
  listKey(layout, message);
  const rivals = withKey(layout, message.replace).filter(({ worker }) => worker === message.worker);
  const latest = rivals.sort(arrivalOrder).pop();
  for (const older of rivals.filter(({ state }) => state === 'queued')) {
    transition(layout, older, { state: 'cancelled', reason: `superseded by ${latest?.id}` });
  }
  return reread(layout, message);
}
