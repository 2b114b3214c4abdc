import { deliveryOrder, expiresAt, type Header } from '../message/message.ts';
import { isFinal, rulesOf } from '../message/states.ts';
import type { Stored } from '../store/journal.ts';

/** All that is kept in memory of a waiting message. */
type Ticket = Pick<Header, 'id' | 'kind' | 'priority' | 'arrived' | 'ttl' | 'drop' | 'fresh' | 'now'>;

/** A late report is looked for on the screen for this many of a worker's tasks. */
const LATE_TASKS = 3;

/** One worker's unfinished mail, and what goes next. */
export class Mailbox {
  /** What has been pasted, or is being, and is not final. */
  readonly started = new Map<string, Stored>();
  readonly #tickets = new Map<string, Ticket>();
  // Each in delivery order. Notes pass the tasks that wait behind an open one; raw or fresh mail keeps its place.
  readonly #inTurn: Ticket[] = [];
  readonly #passing: Ticket[] = [];

  /** Files a message by its state. True when it is new among those that wait. */
  update(message: Stored): boolean {
    const { id, kind, priority, arrived, ttl, drop, now, fresh = false } = message;
    const waits = message.state === 'queued' && !message.claim;
    if (waits || isFinal(message)) this.started.delete(id);
    else this.started.set(id, message);
    if (!waits) this.#dropTicket(id);
    if (!waits || this.#tickets.has(id)) return false;
    const ticket = { id, kind, priority, arrived, ttl, fresh, ...(drop && { drop }), ...(now && { now }) };
    this.#tickets.set(id, ticket);
    this.#lineOf(ticket).splice(this.#placeOf(ticket), 0, ticket);
    return true;
  }

  forget(id: string): void {
    this.started.delete(id);
    this.#dropTicket(id);
  }

  get waiting(): number {
    return this.#tickets.size;
  }

  get openTask(): Stored | undefined {
    return [...this.started.values()].find((message) => rulesOf(message).holdsWorker);
  }

  /** The first in line, whether or not it may go now. */
  get head(): Ticket | undefined {
    return [this.#passing[0], this.#inTurn[0]].filter((head) => head !== undefined).sort(deliveryOrder)[0];
  }

  get claimed(): Stored[] {
    return [...this.started.values()].filter(({ claim }) => claim);
  }

  get replies(): string[] {
    return this.#passing.filter(({ kind }) => kind === 'reply').map(({ id }) => id);
  }

  /** The message that wants the running turn stopped. */
  get interrupter(): string | undefined {
    return this.#passing.find(({ now }) => now?.interrupt)?.id;
  }

  /** The open task, and the latest of those that may yet report. */
  get followed(): Stored[] {
    const tasks = [...this.started.values()].filter(({ kind, attempt, claim }) => kind === 'task' && attempt && !claim);
    tasks.sort((a, b) => Number(b.attempt?.at) - Number(a.attempt?.at));
    return tasks.filter((task, index) => index < LATE_TASKS || rulesOf(task).holdsWorker);
  }

  /** The id of the message to deliver next, if any may go. `first` goes ahead of all others, if it still waits. */
  next({ onlyReplies, first }: { onlyReplies: boolean; first: string | undefined }): string | undefined {
    if (onlyReplies) return this.replies[0];
    if (first !== undefined && this.#tickets.has(first) && !this.openTask) return first;
    const heads = [this.#passing[0], this.openTask ? undefined : this.#inTurn[0]];
    return heads.filter((head) => head !== undefined).sort(deliveryOrder)[0]?.id;
  }

  overdue(now: number): string[] {
    return [...this.#inTurn, ...this.#passing].filter((ticket) => expiresAt(ticket) <= now).map(({ id }) => id);
  }

  #dropTicket(id: string): void {
    const ticket = this.#tickets.get(id);
    if (!ticket) return;
    this.#tickets.delete(id);
    this.#lineOf(ticket).splice(this.#placeOf(ticket), 1);
  }

  #lineOf({ kind, fresh, now }: Ticket): Ticket[] {
    return !now && (kind === 'task' || kind === 'raw' || fresh) ? this.#inTurn : this.#passing;
  }

  #placeOf(ticket: Ticket): number {
    const line = this.#lineOf(ticket);
    let [low, high] = [0, line.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (deliveryOrder(line[middle] as Ticket, ticket) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
