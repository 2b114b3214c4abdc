import { test as base } from 'vitest';
import { initQueue } from '../../src/store/init.ts';
import { World } from './world.js';

/** A test with `world`: an empty queue, and a tmux server as soon as a pane is opened. */
export const test = base.extend({
  root: 'queue',
  world: async ({ root }, use) => {
    const world = new World({ root });
    initQueue(world.root);
    await use(world);
    await world.close();
  },
});
