import type { PaneState } from '../agents/driver.ts';
import { deliveryOrder } from '../message/message.ts';
import { isFinal, isInDoubt, rulesOf } from '../message/states.ts';
import type { Worker } from '../store/config.ts';
import { listDrops, listInboxes } from '../store/inbox.ts';
import type { Stored } from '../store/journal.ts';
import { readPause, type ShownDialog, shownPart } from '../store/notes.ts';
import { runningWatcher } from '../store/seat.ts';
import { type Concern, concernsOf } from './concerns.ts';
import { listMessages } from './lookup.ts';
import { type Look, type Panes, withPanes } from './panes.ts';
import type { Queue } from './queue.ts';
import { whyHeld } from './reasons.ts';
import { isoTime, NO_WATCHER, notRegistered, type Summary, summariser } from './summary.ts';

export interface WorkerStatus {
  name: string;
  agent: string;
  pane: string;
  socket: string;
  state: PaneState;
  /** Why the pane takes no mail. */
  reason: string;
  paused: boolean;
  /** Why it is paused. */
  pause: string | null;
  needsLogin: boolean;
  dialog: ShownDialog | null;
  queued: number;
  task: Summary | null;
  /** The message at the head of its queue. Its reason says why it is held. */
  next: Summary | null;
}

export interface Status {
  root: string;
  watcher: { running: boolean; pid?: number; since?: string };
  workers: WorkerStatus[];
  /** Addresses that have mail and no worker. */
  unregistered: { name: string; queued: number; reason: string }[];
  /** Messages that are `unreported` or `uncertain`. */
  inDoubt: Summary[];
  problems: string[];
  /** What needs a person, the most pressing first. */
  attention: Concern[];
}

/** Reads the panes itself, so it is the same with no watcher. */
export async function readStatus(queue: Queue, panes?: Panes): Promise<Status> {
  if (!panes) return withPanes(queue.layout, (own) => readStatus(queue, own));
  const { layout, config } = queue;
  const problems = listInboxes(layout).strays.map(
    (name) => `inbox/${name} is not a worker's folder, so it is not read`,
  );
  const open = listMessages(queue, 'open', (error) => problems.push(error.message)).filter(
    (message) => !isFinal(message),
  );
  const watcher = runningWatcher(layout);
  const summarise = summariser(queue);
  const mailOf = (name: string): Stored[] => open.filter(({ worker }) => worker === name);
  const depthOf = (name: string): number =>
    mailOf(name).filter(({ state }) => state === 'queued').length + listDrops(layout, name).length;

  const describe = (worker: Worker, look: Look): WorkerStatus => {
    const { name, agent, pane, socket } = worker;
    const task = mailOf(name).find((message) => rulesOf(message).holdsWorker);
    const [head] = mailOf(name)
      .filter(({ state }) => state === 'queued')
      .sort(deliveryOrder);
    const pause = readPause(layout, name);
    const causes = [!watcher && NO_WATCHER, whyHeld(name, { pause, task: task?.id, look })];
    const next = head && { ...summarise(head), reason: causes.filter(Boolean).join('; ') || summarise(head).reason };
    const { state, reason, dialog, limit } = look;
    return {
      name,
      agent,
      pane,
      socket,
      state,
      reason,
      paused: pause !== undefined,
      pause: pause ?? null,
      needsLogin: limit?.until === 'login',
      dialog: dialog ? shownPart(dialog) : null,
      queued: depthOf(name),
      task: task ? summarise(task) : null,
      next: next ?? null,
    };
  };
  const workers = await Promise.all(
    [...config.workers.values()].map(async (worker) => describe(worker, await panes.look(worker))),
  );

  const addresses = new Set([...open.map(({ worker }) => worker), ...listInboxes(layout).workers]);
  const status = {
    root: layout.root,
    watcher: watcher ? { running: true, pid: watcher.pid, since: isoTime(watcher.since) } : { running: false },
    workers,
    unregistered: [...addresses]
      .filter((name) => !config.workers.has(name) && depthOf(name) > 0)
      .map((name) => ({ name, queued: depthOf(name), reason: notRegistered(name) })),
    inDoubt: open.filter(isInDoubt).map(summarise),
    problems,
  };
  return { ...status, attention: concernsOf(status) };
}
