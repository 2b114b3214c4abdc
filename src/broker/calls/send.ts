import { EXIT, SwarmqError } from '../../message/errors.ts';
import type { Haste } from '../../message/message.ts';
import type { Options } from '../../message/options.ts';
import { transition } from '../../store/mail/transition.ts';
import { noInterruptKey } from '../delivery/interrupt.ts';
import type { Panes } from '../panes/panes.ts';
import { type Queue, requireWorker } from '../queue.ts';
import { describeLook } from '../reasons.ts';
import { enqueue } from './enqueue.ts';
import { deliverNow, type Outcome } from './now.ts';

export type SendOptions = Haste & Pick<Options, 'from' | 'ttl' | 'id'> & { raw?: boolean | undefined };

/** Delivers a note now. If the pane cannot take it, it stays at the front of the queue, provided that a watcher runs. */
export async function send(
  queue: Queue,
  panes: Panes,
  name: string,
  body: string,
  request: SendOptions,
): Promise<Outcome> {
  const { raw, interrupt, stage, ...options } = request;
  const worker = requireWorker(queue, name);
  const look = await panes.glance(worker);
  if (look.state === 'gone') throw new SwarmqError(describeLook(name, look), NOTHING_QUEUED, EXIT.refused);
  const now = { ...(interrupt && { interrupt }), ...(stage && { stage }) };
  const message = enqueue(queue, name, body, { ...options, kind: raw ? 'raw' : 'note' }, { now });
  const outcome = await deliverNow(queue, panes, worker, message);
  if (outcome.held && interrupt && !panes.driver(worker).interrupt) outcome.held += `; ${noInterruptKey(worker)}`;
  return outcome.isWatched ? outcome : withdraw(queue, outcome, 'no watcher runs to deliver it later');
}

export const NOTHING_QUEUED = 'Nothing is left queued; see `swarmq status`.';

/** Cancels a message that was to go now or never. */
export function withdraw({ layout }: Queue, outcome: Outcome, why: string): Outcome {
  const { message, held, isWatched } = outcome;
  const cancelled = held && transition(layout, message, { state: 'cancelled', reason: `${held}, and ${why}` });
  return cancelled ? { message: cancelled, isWatched } : outcome;
}
