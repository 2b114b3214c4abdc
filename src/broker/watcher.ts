// The watch loop: keeps each worker's lane in step with the disk. Events make it quick; the sweep makes it right.

import { setMaxListeners } from 'node:events';
import { describeError, SwarmqError } from '../message/errors.ts';
import { isFinal, isReport } from '../message/states.ts';
import { readConfig } from '../store/config.ts';
import { rotateEvents } from '../store/events.ts';
import { makeFolder, statOf, sweepStaged } from '../store/files.ts';
import { FolderHints } from '../store/hints.ts';
import { isListedOpen, openIds, readMessage, type Stored } from '../store/journal.ts';
import { refresh } from '../store/refresh.ts';
import { runningWatcher, type Seat, takeSeat } from '../store/seat.ts';
import { mend } from '../store/transition.ts';
import { fingerprint } from '../store/writers.ts';
import { ControlClient } from '../tmux/control.ts';
import { Alarm } from './alarm.ts';
import { tellAttention } from './attention.ts';
import { type Courier, sweepBuffers } from './deliver.ts';
import { loadProfiles } from './drivers.ts';
import { Intake, type IntakeEvents } from './intake.ts';
import { Lane, type LaneContext } from './lane.ts';
import { Panes } from './panes.ts';
import { loadPreferences } from './preferences.ts';
import type { Queue } from './queue.ts';

export interface WatchOptions {
  signal: AbortSignal;
  onReady(): void;
  log(line: string): void;
}

const SWEEP_MS = 1000;
/** At a stop, a delivery that is under way has this long to finish. */
const GRACE_MS = 4000;

/** Runs until the signal, `swarmq stop`, or another watcher's taking over. */
export async function runWatcher(queue: Queue, options: WatchOptions): Promise<void> {
  const panes = new Panes(queue.layout, (socket) => new ControlClient(socket));
  const seat = await takeSeat(queue.layout);
  if (!seat) {
    const cause = `a watcher is already running on this queue (pid ${runningWatcher(queue.layout)?.pid ?? 'unknown'})`;
    throw new SwarmqError(cause, 'End it with `swarmq stop`.');
  }
  try {
    await new Watcher(queue, panes, seat, options).run();
  } finally {
    await panes.close();
    await seat.leave();
  }
}

class Watcher implements LaneContext {
  readonly queue: Queue;
  readonly courier: Courier;
  readonly stopping: AbortSignal;
  readonly #stop = new AbortController();
  readonly #abandon = new AbortController();
  readonly #seat: Seat;
  readonly #options: WatchOptions;
  readonly #intake: Intake;
  readonly #hints = new FolderHints();
  readonly #alarm = new Alarm();
  readonly #lanes = new Map<string, Lane>();
  readonly #prepared = new Map<string, Promise<void>>();
  /** Each unfinished message as it was last seen. */
  readonly #known = new Map<string, Pick<Stored, 'bytes' | 'state'>>();
  readonly #complaints = new Set<string>();
  readonly #preferences = loadPreferences();
  readonly #versions = new Map<string, string>();

  constructor(queue: Queue, panes: Panes, seat: Seat, options: WatchOptions) {
    this.queue = queue;
    this.courier = { layout: queue.layout, panes, signal: this.#abandon.signal };
    this.stopping = this.#stop.signal;
    this.#seat = seat;
    this.#options = options;
    setMaxListeners(0, this.stopping);
    const events: IntakeEvents = {
      message: this.track,
      batchFound: (worker) => this.#lanes.get(worker)?.anticipate(),
      batchDone: async (worker) => this.#lanes.get(worker)?.hurry(),
      complain: this.complain,
    };
    this.#intake = new Intake(queue, events, this.stopping);
  }

  async run(): Promise<void> {
    const { layout, config } = this.queue;
    const { signal, onReady, log } = this.#options;
    const telling = tellAttention(layout, this.#preferences.on_attention, this.stopping, log).catch(this.complain);
    try {
      makeFolder(layout.inbox());
      sweepStaged(layout);
      await this.#intake.start();
      this.#sweep();
      for (const { socket } of config.workers.values()) void this.prepare(socket);
      onReady();
      while (!signal.aborted && this.#seat.isHeld()) {
        await this.#alarm.sleep(SWEEP_MS, signal);
        if (this.#seat.isHeld()) this.#guard(() => this.#sweep());
      }
    } finally {
      this.#stop.abort();
      this.#hints.close();
      const impatience = setTimeout(() => this.#abandon.abort(), GRACE_MS);
      await Promise.all([telling, this.#intake.close(), ...[...this.#lanes.values()].map(({ done }) => done)]);
      clearTimeout(impatience);
    }
  }

  readonly track = (message: Stored): void => {
    const known = this.#known.get(message.id);
    if (known?.bytes === message.bytes || (!known && isFinal(message) && message.state !== 'rejected')) return;
    const lane = this.#lane(message.worker);
    const { id, worker, state, bytes, reason } = message;
    if (isFinal(message)) this.#known.delete(id);
    else this.#known.set(id, { bytes, state });
    if (known ? known.state !== state : state === 'queued' || state === 'rejected') {
      this.#options.log(`${worker} ${id} ${state}${reason && `: ${reason}`}`);
    }
    lane.mailbox.update(message);
    if (known?.state !== state || message.claim?.byHook) lane.wake();
    if (!known) lane.dispatcher.vet(this.queue.config.workers.get(worker), message);
  };

  readonly complain = (error: unknown): void => {
    const line = describeError(error);
    if (this.#complaints.size > 1000) this.#complaints.clear();
    if (!this.#complaints.has(line)) this.#options.log(line);
    this.#complaints.add(line);
  };

  readonly mayDeliver = (worker: string): boolean => !this.#intake.isPickingUp(worker) && this.#seat.isHeld();

  readonly heldAfter = (): number => this.#preferences.held_after;

  readonly pace = (): number => 2 * [...this.#lanes.values()].filter(({ isActive }) => isActive).length;

  readonly prepare = (socket: string): Promise<void> => {
    if (!this.#prepared.has(socket)) {
      const started = [...this.#lanes.values()].flatMap(({ mailbox }) => [...mailbox.started.values()]);
      const swept = sweepBuffers(
        this.courier,
        socket,
        started.flatMap(({ claim }) => claim ?? []),
      );
      this.#prepared.set(socket, swept.catch(this.complain));
    }
    return this.#prepared.get(socket) as Promise<void>;
  };

  #sweep(): void {
    const { layout } = this.queue;
    if (this.#hasChanged(layout.config)) this.#guard(() => this.#reloadConfig());
    makeFolder(layout.open());
    this.#hints.watch(layout.open(), (id) => this.#guard(() => this.#load(id)));
    this.#hints.watch(layout.watchers(), (name) => name.endsWith('.lock') || this.#alarm.ring());
    this.#hints.watch(layout.root, () => this.#alarm.ring());
    for (const name of this.queue.config.workers.keys()) {
      if (!statOf(layout.inbox(name))) makeFolder(layout.inbox(name));
      this.#hints.watch(layout.outbox(name), (file) => this.#guard(() => this.#onMarker(file)));
      this.#lane(name).callOn().catch(this.complain);
    }

    if (this.#hasChanged(layout.open())) this.#reconcile();
    for (const { mailbox } of this.#lanes.values()) {
      for (const id of mailbox.overdue(Date.now())) this.#guard(() => this.#load(id, true));
    }
    this.#intake.scan();
    rotateEvents(layout);
  }

  #reconcile(): void {
    const listed = new Set(openIds(this.queue.layout));
    const unseen = [...listed].filter((id) => !this.#known.has(id));
    const finished = [...this.#known.keys()].filter((id) => !listed.has(id));
    for (const id of [...unseen, ...finished]) this.#guard(() => this.#load(id));
  }

  #load(id: string, force = false): void {
    const { layout } = this.queue;
    const known = this.#known.get(id);
    if (known ? !force && known.bytes === Number(statOf(layout.mail(id))?.size) : !isListedOpen(layout, id)) return;
    const message = readMessage(layout, id);
    if (!message) return;
    this.track(refresh(layout, known ? message : mend(layout, message)));
  }

  #onMarker(file: string): void {
    const [, id = '', state = ''] = /^(.+)\.(\w+)$/.exec(file) ?? [];
    if (isReport(state) && this.#known.has(id)) this.#load(id, true);
  }

  #reloadConfig(): void {
    try {
      this.queue.config = readConfig(this.queue.layout);
      this.courier.panes.profiles = loadProfiles();
    } catch (error) {
      throw new SwarmqError(`${describeError(error)} The last good settings stay in use.`);
    }
    for (const lane of this.#lanes.values()) lane.wake();
  }

  /** A file's clock is coarse, so one that changed a moment ago may have changed again unseen. */
  #hasChanged(path: string): boolean {
    const stats = statOf(path);
    const version = `${fingerprint(stats)} ${Date.now() - Number(stats?.mtimeMs) < 50}`;
    const hasChanged = this.#versions.get(path) !== version || version.endsWith('true');
    this.#versions.set(path, version);
    return hasChanged;
  }

  #lane(name: string): Lane {
    if (!this.#lanes.has(name)) this.#lanes.set(name, new Lane(name, this));
    return this.#lanes.get(name) as Lane;
  }

  #guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.complain(error);
    }
  }
}
