// One worker's loop. Lanes share nothing that waits, so a slow or stuck worker delays no other.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Worker } from '../store/config.ts';
import { readMessage, type Stored } from '../store/journal.ts';
import { writeHold } from '../store/notes.ts';
import { refresh } from '../store/refresh.ts';
import { transition } from '../store/transition.ts';
import { Alarm } from './alarm.ts';
import { type Courier, deliver, resume } from './deliver.ts';
import { Follower } from './follow.ts';
import { Lookout } from './lookout.ts';
import { Mailbox } from './mailbox.ts';
import { describeLook, type Look } from './panes.ts';
import { packFor } from './parcel.ts';
import type { Queue } from './queue.ts';

export interface LaneContext {
  queue: Queue;
  courier: Courier;
  /** Ends the loop after the step that is under way. */
  stopping: AbortSignal;
  /** Settles once a server is fit to deliver through. */
  prepare(socket: string): Promise<void>;
  /** Files a message with its lane, and logs what is new about it. */
  track(message: Stored): void;
  /** Whether this worker's inbox is being emptied. Files that were found together go in order. */
  isPickingUp(worker: string): boolean;
  complain(error: unknown): void;
  /** The least time between looks. It grows with the number of panes that are being looked at. */
  pace(): number;
}

const SLOWEST_MS = 250;
const RETRY_MS = 1000;
const REMOVED: Look = {
  state: 'gone',
  rule: 'no-worker',
  reason: 'no such worker is registered; add it with `swarmq worker add`',
};

export class Lane {
  readonly mailbox = new Mailbox();
  readonly name: string;
  readonly done: Promise<void>;
  isActive = false;
  readonly #context: LaneContext;
  readonly #alarm = new Alarm();
  readonly #lookout: Lookout;
  #followers = new Map<string, Follower>();
  #hold: string | undefined;
  /** Whether the last delivery found the pane changed, and sent nothing. */
  #wasTurnedBack = false;

  constructor(name: string, context: LaneContext) {
    this.name = name;
    this.#context = context;
    this.#lookout = new Lookout(context.courier.panes);
    this.done = this.#run();
  }

  wake(): void {
    this.#lookout.stir();
    this.#alarm.ring();
  }

  /** Rejects a message that this worker can never take, without waiting for its turn. */
  vet(message: Stored): Stored {
    const { queue, courier } = this.#context;
    const worker = queue.config.workers.get(this.name);
    const packed =
      worker && courier.panes.knows(worker) && packFor(queue.layout, worker, courier.panes.driver(worker), message);
    if (!packed || !('refusal' in packed)) return message;
    return transition(queue.layout, message, { state: 'rejected', reason: packed.refusal }) ?? message;
  }

  async #run(): Promise<void> {
    const { stopping, complain } = this.#context;
    for (let delay = Number.POSITIVE_INFINITY; ; ) {
      this.isActive = Number.isFinite(delay);
      await (delay === 0 ? nextTurn() : this.#alarm.sleep(delay, stopping));
      if (stopping.aborted) return;
      delay = await this.#step().catch((error) => {
        complain(error);
        return RETRY_MS;
      });
    }
  }

  /** Does what there is to do, and gives the time until the next look. */
  async #step(): Promise<number> {
    const { queue, courier, prepare } = this.#context;
    const worker = queue.config.workers.get(this.name);
    for (const task of this.mailbox.followed) this.#reload(task);
    const cutShort = [...this.mailbox.started.values()].find(({ claim }) => claim);
    if (cutShort?.claim) {
      await this.#sending(cutShort, resume(courier, worker, cutShort, cutShort.claim));
      return 0;
    }
    if (this.mailbox.waiting === 0 && this.mailbox.followed.length === 0) {
      this.#setHold('');
      return Number.POSITIVE_INFINITY;
    }

    if (worker) await prepare(worker.socket);
    const isHasty = this.mailbox.next !== undefined && !this.mailbox.openTask && !this.#wasTurnedBack;
    const look = worker ? await this.#lookout.look(worker, isHasty) : REMOVED;
    await this.#follow(worker, look);
    if (worker && look.state === 'idle' && (await this.#sendNext(worker, look))) return 0;

    const { openTask, waiting } = this.mailbox;
    const behind = openTask && `${this.name} has the task ${openTask.id} open`;
    this.#setHold(waiting > 0 ? [behind, describeLook(this.name, look)].filter(Boolean).join('; ') : '');
    if (!look.view || (waiting === 0 && !openTask)) return RETRY_MS;
    return Math.min(SLOWEST_MS, Math.max(this.#context.pace(), this.#lookout.calmMs / 10));
  }

  async #follow(worker: Worker | undefined, look: Look): Promise<void> {
    const { queue, courier } = this.#context;
    const { followed } = this.mailbox;
    this.#followers = new Map(
      followed.map(({ id }) => [id, this.#followers.get(id) ?? new Follower(queue, courier.panes)]),
    );
    for (const task of followed) {
      await this.#followers.get(task.id)?.follow(worker, task, look);
      this.#reload(task);
    }
  }

  /** False when nothing may go now. */
  async #sendNext(worker: Worker, look: Look): Promise<boolean> {
    const { queue, courier, isPickingUp, track } = this.#context;
    const id = isPickingUp(this.name) ? undefined : this.mailbox.next;
    if (id === undefined) return false;
    const stored = readMessage(queue.layout, id);
    if (!stored) this.mailbox.forget(id);
    const message = stored && this.vet(refresh(queue.layout, stored));
    if (message) track(message);
    if (message?.state !== 'queued' || message.claim) return true;

    const driver = courier.panes.driver(worker);
    const parcel = packFor(queue.layout, worker, driver, message);
    if ('refusal' in parcel) return false;
    await this.#sending(message, deliver(courier, worker, message, parcel, look));
    this.#wasTurnedBack = this.mailbox.next === id;
    if (this.#wasTurnedBack) return false;
    this.#lookout.noteDelivery(driver.settleMs);
    for (const follower of this.#followers.values()) follower.restart();
    return true;
  }

  /** However a delivery ends, the journal says what is left to do. */
  async #sending(message: Stored, delivery: Promise<void>): Promise<void> {
    try {
      await delivery;
    } finally {
      this.#reload(message);
    }
  }

  #reload(message: Stored): void {
    this.#context.track(refresh(this.#context.queue.layout, message));
  }

  #setHold(reason: string): void {
    if (reason !== this.#hold) writeHold(this.#context.queue.layout, this.name, reason);
    this.#hold = reason;
  }
}
