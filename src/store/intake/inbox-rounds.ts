// Finds the files that no event announced, at a cost that does not grow with the number of idle workers.
import { listFolder, makeFolder, statOf } from '../disk/files.ts';
import type { Layout } from '../layout.ts';
import { isLeftover, listInboxes } from './inbox.ts';

const INBOXES_A_ROUND = 20;
/** A file that is found may mean that events do not come. For this long, each round then takes in every inbox. */
const WARY_MS = 60_000;

export class InboxRounds {
  readonly #layout: Layout;
  #left: string[] = [];
  #foundAt: number | undefined;

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** Of the inboxes whose turn it is, those that hold something. Makes the missing ones of `addresses`. */
  next(addresses: string[]): string[] {
    const layout = this.#layout;
    const takesAll = this.#foundAt === undefined || performance.now() - this.#foundAt < WARY_MS;
    if (takesAll || this.#left.length === 0) this.#left = this.#list(addresses);
    const found = this.#left
      .splice(0, takesAll ? Number.POSITIVE_INFINITY : INBOXES_A_ROUND)
      .filter((worker) => mayHoldDrops(layout.inbox(worker)));
    this.#foundAt = found.length > 0 ? performance.now() : (this.#foundAt ?? -WARY_MS);
    return found;
  }

  #list(addresses: string[]): string[] {
    const { workers } = listInboxes(this.#layout);
    const present = new Set(workers);
    for (const path of addresses.flatMap((name) => (present.has(name) ? [] : this.#layout.inbox(name))))
      if (!statOf(path)) makeFolder(path);
    return workers;
  }
}

function mayHoldDrops(inbox: string): boolean {
  try {
    return !listFolder(inbox).every(isLeftover);
  } catch {
    // Its pickup reports the fault, and so holds up no other inbox.
    return true;
  }
}
