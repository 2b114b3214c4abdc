// One worker's loop. Lanes share nothing that waits, so a slow or stuck worker delays no other.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Worker } from '../store/config.ts';
import { readMessage, reread, type Stored } from '../store/journal.ts';
import { readPause, writePause } from '../store/notes.ts';
import { refresh } from '../store/refresh.ts';
import { Alarm } from './alarm.ts';
import { type Courier, resume } from './deliver.ts';
import { Dispatcher } from './dispatch.ts';
import { resumeNote } from './errands.ts';
import { Follower } from './follow.ts';
import { Herald } from './herald.ts';
import { Lookout } from './lookout.ts';
import { Mailbox } from './mailbox.ts';
import { type Look, takes } from './panes.ts';
import type { Queue } from './queue.ts';
import { whyHeld } from './reasons.ts';

export interface LaneContext {
  queue: Queue;
  courier: Courier;
  /** Ends the loop after the step that is under way. */
  stopping: AbortSignal;
  /** Settles once a server is fit to deliver through. */
  prepare(socket: string): Promise<void>;
  /** Files a message with its lane, and logs what is new about it. */
  track(message: Stored): void;
  /** False while this worker's inbox is being emptied, as files that were found together go in order. */
  mayDeliver(worker: string): boolean;
  complain(error: unknown): void;
  /** For how long mail may be held before a person is told. */
  heldAfter(): number;
  /** The least time between looks. It grows with the number of panes that are being looked at. */
  pace(): number;
}

const SLOWEST_MS = 250;
const RETRY_MS = 1000;
const HEAD_START_MS = 15;
/** A broken agent would otherwise use up its whole queue. */
const ERRORS_TO_PAUSE = 3;
const REMOVED: Look = {
  state: 'gone',
  rule: 'no-worker',
  reason: 'it is not registered; add it with `swarmq worker add`',
};

export class Lane {
  readonly mailbox = new Mailbox();
  readonly dispatcher: Dispatcher;
  readonly name: string;
  readonly done: Promise<void>;
  isActive = false;
  readonly #context: LaneContext;
  readonly #alarm = new Alarm();
  readonly #lookout: Lookout;
  #stepped: Alarm | undefined;
  #followers = new Map<string, Follower>();
  readonly #herald: Herald;
  #errorsInARow = 0;
  /** Whether the last delivery found the pane changed, and sent nothing. */
  #wasTurnedBack = false;

  constructor(name: string, context: LaneContext) {
    this.name = name;
    this.#context = context;
    this.#lookout = new Lookout(context.courier);
    this.#herald = new Herald(name, context);
    this.dispatcher = new Dispatcher(context.courier, context.track);
    this.done = this.#run();
  }

  wake(): void {
    this.#lookout.stir();
    this.#alarm.ring();
  }

  /** Looks in on a worker that has no mail, so that its loss is noticed. */
  async callOn(): Promise<void> {
    const { queue, courier } = this.#context;
    const worker = queue.config.workers.get(this.name);
    if (worker && !this.isActive && this.#herald.isDueForLook()) this.#herald.see(await courier.panes.glance(worker));
  }

  /** Mail is on its way, so the pane can be read while that is written to disk. */
  anticipate(): void {
    const worker = this.#context.queue.config.workers.get(this.name);
    if (worker && !this.isActive) this.#lookout.lookAhead(worker);
  }

  /** Wakes the lane, and gives it a moment to act before the caller takes the processor again. */
  hurry(): Promise<void> {
    this.wake();
    this.#stepped = new Alarm();
    return this.#stepped.sleep(HEAD_START_MS, this.#context.stopping);
  }

  async #run(): Promise<void> {
    const { stopping, complain } = this.#context;
    for (let delay = Number.POSITIVE_INFINITY; ; ) {
      this.isActive = Number.isFinite(delay);
      await (delay === 0 ? nextTurn() : this.#alarm.sleep(delay, stopping));
      if (stopping.aborted) return;
      this.isActive = true;
      delay = await this.#step().catch((error) => {
        complain(error);
        return RETRY_MS;
      });
      this.#stepped?.ring();
    }
  }

  /** Does what there is to do, and gives the time until the next look. */
  async #step(): Promise<number> {
    const { queue, courier, prepare, track } = this.#context;
    const { mailbox } = this;
    const worker = queue.config.workers.get(this.name);
    for (const message of [...mailbox.followed, ...mailbox.claimed]) this.#reload(message);
    const [cutShort] = mailbox.claimed;
    if (cutShort?.claim?.byHook) return SLOWEST_MS;
    if (cutShort?.claim) {
      await resume(courier, worker, cutShort, cutShort.claim).finally(() => this.#reload(cutShort));
      return 0;
    }
    if (mailbox.waiting === 0 && mailbox.followed.length === 0) {
      this.#herald.rest();
      return Number.POSITIVE_INFINITY;
    }

    if (worker) await prepare(worker.socket);
    const isHasty = mailbox.waiting > 0 && !mailbox.openTask && !this.#wasTurnedBack;
    const look = worker ? await this.#lookout.look(worker, isHasty, mailbox.openTask) : REMOVED;
    if (look.limitEndedAt && mailbox.openTask) track(resumeNote(queue.layout, mailbox.openTask, look.limitEndedAt));
    await this.#follow(worker, look);
    this.#herald.see(look, mailbox.openTask);
    const pause = readPause(queue.layout, this.name);
    if (worker && (await this.#sendNext(worker, look, pause !== undefined))) {
      this.#herald.hold(undefined, '');
      return 0;
    }

    const { openTask, waiting } = mailbox;
    this.#herald.hold(mailbox.head?.id, whyHeld(this.name, { pause, task: openTask?.id, look }));
    if (!look.view || (waiting === 0 && !openTask)) return RETRY_MS;
    return Math.min(SLOWEST_MS, Math.max(this.#context.pace(), this.#lookout.pauseMs));
  }

  async #follow(worker: Worker | undefined, look: Look): Promise<void> {
    const { queue, courier } = this.#context;
    const { followed, openTask } = this.mailbox;
    this.#followers = new Map(
      followed.map(({ id }) => [id, this.#followers.get(id) ?? new Follower(queue, courier.panes)]),
    );
    let error: string | undefined;
    for (const task of followed) {
      error = (await this.#followers.get(task.id)?.follow(worker, task, look)) ?? error;
      this.#reload(task);
    }
    if (!openTask || this.mailbox.openTask) return;
    const via = reread(queue.layout, openTask).history.at(-1)?.via;
    if (via === 'screen' || via === 'hook') this.#lookout.noteTurnEnd();
    this.#errorsInARow = error ? this.#errorsInARow + 1 : 0;
    if (this.#errorsInARow < ERRORS_TO_PAUSE) return;
    writePause(queue.layout, this.name, `${ERRORS_TO_PAUSE} turns in a row ended in an error: ${error?.slice(0, 300)}`);
    this.#errorsInARow = 0;
  }

  /** False when nothing may go now. */
  async #sendNext(worker: Worker, look: Look, isPaused: boolean): Promise<boolean> {
    const { queue, courier, mayDeliver } = this.#context;
    const { replies, interrupter } = this.mailbox;
    this.dispatcher.vetReplies(worker, replies, look);
    if (!mayDeliver(this.name)) return false;
    if (interrupter && !isPaused && (await this.dispatcher.interruptFor(worker, interrupter, look))) return true;
    if (!takes(look, 'reply')) return false;
    const id = this.mailbox.next({
      onlyReplies: isPaused || look.state === 'asking',
      first: this.dispatcher.clearedFor,
    });
    if (id === undefined) return false;
    const message = readMessage(queue.layout, id);
    if (!message) this.mailbox.forget(id);
    const result = message ? await this.dispatcher.send(worker, message, look) : 'closed';
    this.#wasTurnedBack = result === 'turned-back';
    if (result === 'cleared') this.#lookout.noteRestart();
    if (result === 'sent') {
      this.#lookout.noteDelivery(courier.panes.driver(worker).settleMs);
      for (const follower of this.#followers.values()) follower.restart();
    }
    return !this.#wasTurnedBack;
  }

  #reload(message: Stored): void {
    this.#context.track(refresh(this.#context.queue.layout, message));
  }
}
