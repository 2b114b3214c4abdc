import { join } from 'node:path';
import { test as base, vi } from 'vitest';
import { loadQueue } from '../../src/broker/queue.ts';
import { addWorker } from '../../src/broker/workers/bind.ts';
import { initQueue } from '../../src/store/init.ts';
import { World } from './world.js';

class TestWorld extends World {
  /** Nearly every test binds a pane, and this spares each a process. */
  enlist(name, pane, how, flags = []) {
    if (flags.length > 0) return super.enlist(name, pane, how, flags);
    vi.stubEnv('XDG_CONFIG_HOME', join(this.folder, '.config'));
    return addWorker(loadQueue(this.root), name, { ...how, pane, socket: this.socket });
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
