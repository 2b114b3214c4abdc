import { join } from 'node:path';
import { test as base, vi } from 'vitest';
import { ownDesk } from '../../cli/desks/own.ts';
import { loadQueue } from '../../src/broker/queue.ts';
import { addWorker } from '../../src/broker/workers/bind.ts';
import { openFolder } from '../../src/library/local.ts';
import { initQueue } from '../../src/store/init.ts';
import { World } from './world.js';

/** Starting Node is most of what the tests cost, so what is only a test's setting is done in this process. */
class TestWorld extends World {
  #closed = new AbortController();

  #queue() {
    vi.stubEnv('XDG_CONFIG_HOME', join(this.folder, '.config'));
    vi.stubEnv('TMUX', undefined);
    return loadQueue(this.root);
  }

  enlist(name, pane, how, flags = []) {
    const pools = flags.length === 2 && flags[0] === '--pool' ? [flags[1]] : undefined;
    if (flags.length > 0 && !pools) return super.enlist(name, pane, how, flags);
    return addWorker(this.#queue(), name, { ...how, pools, pane, socket: this.socket });
  }

  enqueue(worker, body, options) {
    return openFolder(this.#queue().layout.root).enqueue(worker, body, options);
  }

  /** Enqueues, and waits until the message has ended well. */
  async complete(worker, body, options) {
    const { id } = await this.enqueue(worker, body, options);
    const { exitCode, results } = await ownDesk(this.#queue()).wait([id], { signal: this.#closed.signal });
    if (exitCode !== 0) throw new Error(`${id} did not end well: ${JSON.stringify(results[0])}`);
  }

  poll(ref) {
    return ownDesk(this.#queue()).poll(ref);
  }

  close() {
    this.#closed.abort();
    return super.close();
  }
}

/** A test with `world`: an empty queue, and a tmux server as soon as a pane is opened. */
export const test = base.extend({
  root: 'queue',
  world: async ({ root }, use) => {
    const world = new TestWorld({ root });
    initQueue(world.root);
    await use(world);
    await world.close();
  },
});
