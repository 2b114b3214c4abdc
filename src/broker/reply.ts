import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, SwarmqError } from '../message/errors.ts';
import { checkBody } from '../message/parse.ts';
import { isFinal } from '../message/states.ts';
import { accept } from '../store/accept.ts';
import type { Worker } from '../store/config.ts';
import type { Stored } from '../store/journal.ts';
import { refresh } from '../store/refresh.ts';
import { runningWatcher, takeSeat } from '../store/seat.ts';
import { mend } from '../store/transition.ts';
import { ownPane } from '../tmux/targets.ts';
import { resume } from './deliver.ts';
import { Dispatcher } from './dispatch.ts';
import { ownName } from './enqueue.ts';
import { currentMessage, findMessage } from './lookup.ts';
import { type Panes, withPanes } from './panes.ts';
import { type Queue, requireWorker } from './queue.ts';
import { describeLook } from './reasons.ts';

/** The pane was just seen waiting. If it has not taken the reply by now, it is no longer at that question. */
const REPLY_TTL_MS = 6000;

/** Answers a worker that waits, and returns once the reply has ended in some state. */
export function reply(queue: Queue, target: string, text: string): Promise<Stored> {
  const { layout } = queue;
  const body = checkBody(text);
  const { worker, task } = resolveTarget(queue, target);
  return withPanes(layout, async (panes) => {
    const look = await panes.look(worker);
    if (look.state !== 'idle' && look.state !== 'asking') {
      throw new SwarmqError(`${describeLook(worker.name, look)}`, 'Nothing was sent.', EXIT.refused);
    }
    const isQuestion = task?.state === 'help' || task?.state === 'wait';
    const answers = task && { task: task.id, ...(isQuestion && { basis: task.history.length }) };
    const defaults = { from: ownName(queue), ttl: REPLY_TTL_MS };
    const arrival = { worker: worker.name, body, kind: 'reply', options: { priority: 'high' }, defaults } as const;
    let message = mend(layout, accept(layout, { ...arrival, arrived: Date.now(), ...(answers && { answers }) }));
    while (message.state === 'queued') {
      if (!runningWatcher(layout)) await deliverAlone(queue, panes, worker, message);
      message = refresh(layout, message);
      if (message.state === 'queued') await sleep(10);
    }
    return message;
  });
}

/** Where a word could be a worker or an id, the worker wins. */
function resolveTarget(queue: Queue, target: string): { worker: Worker; task: Stored | undefined } {
  const inPane = [...queue.config.workers.values()].filter(({ pane }) => pane === target);
  const named =
    queue.config.workers.get(target) ??
    (inPane.length > 1 ? inPane.find(({ socket }) => socket === ownPane()?.socket) : inPane[0]);
  if (named) {
    const current = currentMessage(queue, named.name);
    return { worker: named, task: current && !isFinal(current) ? current : undefined };
  }
  if (target.startsWith('%')) throw new SwarmqError(`pane ${target} is not one worker's`, 'See `swarmq worker list`.');
  const task = findOr(queue, target);
  if (task.state === 'queued' || isFinal(task))
    throw new SwarmqError(`${task.id} is ${task.state}, so it awaits no reply`, undefined, EXIT.refused);
  return { worker: requireWorker(queue, task.worker), task };
}

function findOr(queue: Queue, ref: string): Stored {
  try {
    return findMessage(queue, ref);
  } catch (error) {
    if (!ref.includes('/')) requireWorker(queue, ref);
    throw error;
  }
}

/** Takes the watcher's seat for one delivery, so that no other can run beside it. */
async function deliverAlone({ layout }: Queue, panes: Panes, worker: Worker, message: Stored): Promise<void> {
  const seat = await takeSeat(layout).catch((error) =>
    error instanceof SwarmqError ? undefined : Promise.reject(error),
  );
  const courier = { layout, panes, signal: new AbortController().signal };
  try {
    const look = seat && (await panes.look(worker));
    if (seat && message.claim) await resume(courier, worker, message, message.claim);
    else if (look?.state === 'idle' || look?.state === 'asking')
      await new Dispatcher(courier, () => undefined).send(worker, message, look);
  } finally {
    await seat?.leave();
  }
}
