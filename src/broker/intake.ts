// Empties the inboxes for the watcher, as files arrive.

import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { runTogether } from '../store/disk/durable.ts';
import { askInBackground, fingerprint } from '../store/disk/writers.ts';
import { Batch, pickUpAll } from '../store/intake/batch.ts';
import { type Drop, filledInboxes, listDrops } from '../store/intake/inbox.ts';
import { type InboxHints, watchInboxes } from '../store/intake/inbox-hints.ts';
import { finishPickup, type Taken } from '../store/intake/pickup.ts';
import { endsWithTime, isRecent, type Wait, waitsSoon } from '../store/intake/readiness.ts';
import { arrivalOf, sweepWorkFolders } from '../store/intake/work-folders.ts';
import type { Stored } from '../store/mail/journal.ts';
import type { LocalQueue } from '../store/queue.ts';
import type { Waiting } from './mailbox.ts';

export interface IntakeEvents {
  message(message: Stored): void;
  /** A batch is in, so its worker may go on. */
  batchDone(worker: string): void;
  complain(error: unknown): void;
}

/** How often to look whether a file's writer has finished. Closing a file raises no event. */
const WRITER_POLL_MS = 50;
/** These share their syncs. More would keep other workers' mail waiting. */
const FILES_AT_ONCE = 32;

export class Intake {
  readonly #queue: LocalQueue;
  readonly #events: IntakeEvents;
  readonly #signal: AbortSignal;
  readonly #draining = new Map<string, { again: boolean; done: Promise<void> }>();
  readonly #inBatch = new Set<string>();
  /** The inboxes in which a file was still being written. */
  readonly #unfinished = new Set<string>();
  /** For each inbox, the files that were just written, each with the arrival from which on mail waits for it. */
  readonly #settling = new Map<string, Map<string, number>>();
  /** The inboxes that held files at the start, until their first batch. Stored mail is found together with those. */
  #atStart: Set<string> | undefined;
  #hints: InboxHints | undefined;

  constructor(queue: LocalQueue, events: IntakeEvents, signal: AbortSignal) {
    this.#queue = queue;
    this.#events = events;
    this.#signal = signal;
  }

  async start(): Promise<void> {
    askInBackground();
    this.#hints = await watchInboxes(this.#queue.layout, (worker) => this.#drain(worker));
  }

  /** Looks for what no event announced. */
  scan(addresses: string[]): void {
    const { layout } = this.#queue;
    pickUpAll(this.#queue, sweepWorkFolders(layout));
    const found = filledInboxes(layout, addresses);
    this.#atStart ??= new Set(found);
    for (const worker of new Set([...this.#unfinished, ...found])) this.#drain(worker);
  }

  /** Whether a file that came before a message, or was found with it, is about to be picked up. `taker` is to get it. */
  holds(taker: string, { worker, arrived, kind, now, drop }: Waiting): boolean {
    if (this.#inBatch.has(taker) || this.#inBatch.has(worker)) return true;
    // Only the first reply to a question counts, so reply files must keep their order too.
    if (now || (kind === 'reply' && !drop)) return false;
    return [...(this.#settling.get(worker)?.values() ?? [])].some((from) => from <= arrived);
  }

  async close(): Promise<void> {
    await this.#hints?.close();
    await Promise.all([...this.#draining.values()].map(({ done }) => done));
  }

  #drain(worker: string): void {
    const running = this.#draining.get(worker);
    if (running) running.again = true;
    if (running || this.#signal.aborted) return;
    const run = { again: true, done: Promise.resolve() };
    const loop = async (): Promise<void> => {
      for (let pause = 1; run.again && !this.#signal.aborted; pause *= 2) {
        run.again = false;
        this.#unfinished.delete(worker);
        const left = await this.#batch(worker);
        if (!left) continue;
        this.#unfinished.add(worker);
        // A file that stays open for long is left to the watcher's regular scan.
        run.again ||= left === 'briefly' || pause < 16 * WRITER_POLL_MS;
        await sleep(Math.min(pause, WRITER_POLL_MS));
      }
    };
    this.#draining.set(worker, run);
    run.done = loop()
      .catch(this.#events.complain)
      .finally(() => {
        this.#draining.delete(worker);
        this.#settling.delete(worker);
      });
  }

  /** Says whether files are left, and for how long. */
  async #batch(worker: string): Promise<'briefly' | 'until closed' | undefined> {
    const drops = listDrops(this.#queue.layout, worker);
    if (drops.length === 0 && !this.#settling.get(worker)?.size) return undefined;
    const listedAt = performance.now();
    this.#inBatch.add(worker);
    try {
      await nextTurn();
      await nextTurn();
      const isWhole = (drop: Drop): boolean => drop.stats.size > 0n && this.#hints?.wasRenamedIn(drop) === true;
      const unsure = drops.filter((drop) => !isWhole(drop));
      const found = await waitsSoon(unsure, listedAt, this.#hints?.sinceWritten);
      const waiting = new Map(drops.map((drop) => [drop, found.get(drop)]));
      const finished = drops.filter((drop) => !waiting.get(drop));
      const untaken = new Set(finished);
      this.#keepPlaces(worker, waiting);
      for (const batch = new Batch(this.#queue, finished); !batch.isDone && !this.#signal.aborted; ) {
        const taken = await this.#accept(batch);
        for (const { drop } of taken) untaken.delete(drop);
        this.#finish(taken);
        if (!batch.isDone) await nextTurn();
      }
      if ([...waiting.values()].some(endsWithTime) || [...untaken].some(isRecent)) return 'briefly';
      return finished.length < drops.length ? 'until closed' : undefined;
    } finally {
      this.#inBatch.delete(worker);
      this.#events.batchDone(worker);
    }
  }

  #keepPlaces(worker: string, waiting: Map<Drop, Wait | undefined>): void {
    const before = this.#settling.get(worker);
    const places = new Map<string, number>();
    // A file that is written again takes a new place, so one that never ends holds nothing for long.
    const keyOf = ({ file, stats }: Drop): string => `${file} ${fingerprint(stats)}`;
    const isNew = (drop: Drop): boolean =>
      !before?.has(keyOf(drop)) && [undefined, 'just written'].includes(waiting.get(drop)?.cause);
    const foundWith = [...waiting.keys()].find(isNew);
    const isAtStart = this.#atStart?.delete(worker);
    for (const [drop, wait] of waiting) {
      if (wait?.cause === 'just written')
        places.set(keyOf(drop), before?.get(keyOf(drop)) ?? (isAtStart ? 0 : arrivalOf(foundWith ?? drop)));
    }
    this.#settling.set(worker, places);
  }

  async #accept(batch: Batch): Promise<Taken[]> {
    return (await runTogether(batch.next(FILES_AT_ONCE))).flatMap((result) => {
      if (result.status === 'rejected') this.#events.complain(result.reason);
      else if (result.value) this.#events.message(result.value.message);
      return (result.status === 'fulfilled' && result.value) || [];
    });
  }

  #finish(all: Taken[]): void {
    for (const taken of all) {
      try {
        finishPickup(this.#queue.layout, taken);
      } catch (error) {
        this.#events.complain(error);
      }
    }
  }
}
