import { EXIT, SwarmqError } from '../../message/errors.ts';
import type { Options } from '../../message/options.ts';
import { checkBody } from '../../message/parse.ts';
import { runNow } from '../../store/disk/durable.ts';
import type { Arrival } from '../../store/intake/accept.ts';
import { admit } from '../../store/intake/admit.ts';
import { attachmentsOf } from '../../store/mail/attachments.ts';
import { readBody } from '../../store/mail/bodies.ts';
import { append, isKnownId, type Stored } from '../../store/mail/journal.ts';
import { mend } from '../../store/mail/transition.ts';
import { userName } from '../../system/users.ts';
import { ownPane } from '../../tmux/targets.ts';
import { findMessage } from '../lookup.ts';
import { type Queue, requireAddress } from '../queue.ts';

/** What only a command can ask for, and no dropped file. */
type Terms = Pick<Arrival, 'kind' | 'now' | 'answers' | 'attachments' | 'remote'> & { pane?: string };

/** Stores a message durably. It needs neither tmux nor a watcher. */
export function enqueue(queue: Queue, worker: string, body: string, options: Options = {}, terms: Terms = {}): Stored {
  const { layout, config } = queue;
  requireAddress(queue, worker);
  const pane = terms.pane ?? ownWorker(queue);
  const defaults = { from: pane ?? userName(), ttl: config.settings.ttl };
  const arrival = { ...terms, worker, body: checkBody(body), options, defaults, arrived: now() };
  return mend(layout, runNow(admit(queue, arrival, pane)));
}

/** Makes a new message with an old one's content. */
export function retry(queue: Queue, ref: string): Stored {
  const old = findMessage(queue, ref);
  const { id, worker, kind, from, priority, ttl, fresh = false, deadline, state } = old;
  if (state === 'queued')
    throw new SwarmqError(`${id} is still queued`, 'Cancel it first, or it would go twice.', EXIT.refused);
  if (kind === 'reply')
    throw new SwarmqError(`${id} answered a question that may have closed`, 'Use `swarmq reply`.', EXIT.refused);
  const { layout } = queue;
  const body = readBody(layout, old);
  if (body === '')
    throw new SwarmqError(
      `${id} was rejected before it was read`,
      `Mend the file in ${layout.rejected(id)} and drop it again.`,
      EXIT.refused,
    );
  const after = old.after?.filter((needed) => isKnownId(layout, needed)) ?? [];
  const options = {
    kind,
    from,
    priority,
    ttl,
    fresh,
    notify: Boolean(old.notify),
    ...(deadline && { deadline }),
    ...(after.length > 0 && { after }),
  };
  const message = enqueue(queue, worker, body, options, {
    attachments: attachmentsOf(layout, old),
    remote: old.remote,
  });
  append(layout, old, { type: 'retried', as: message.id });
  return message;
}

/** Whom `--all` means: every worker but the sender and the shells. */
export function everyAgent(queue: Queue, from: string | undefined = ownWorker(queue)): string[] {
  const workers = [...queue.config.workers.values()].filter(({ name, agent }) => name !== from && agent !== 'shell');
  if (workers.length > 0) return workers.map(({ name }) => name);
  throw new SwarmqError('there is no worker but the sender and the shells', 'See `swarmq worker list`.');
}

/** Who runs this command: the worker whose pane it is in, else the user. */
export const ownName = (queue: Queue): string => ownWorker(queue) ?? userName();

/** The worker whose pane this process runs in. */
export function ownWorker({ config }: Queue): string | undefined {
  const own = ownPane();
  return [...config.workers.values()].find(({ socket, pane }) => socket === own?.socket && pane === own.pane)?.name;
}

let latest = 0;

/** Never the same twice, so that messages of one millisecond keep their order. */
function now(): number {
  latest = Math.max(Date.now(), Math.abs(latest - Date.now()) < 1000 ? latest + 0.001 : 0);
  return latest;
}
