import { expect } from 'vitest';
import { system } from '../../src/system/index.ts';
import { portable } from '../../src/system/portable.ts';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

const PLATFORMS = [
  ['this system', system],
  ['ps', portable],
];

test.for(PLATFORMS)(
  '%s tells the foreground of a pane, and a live process from a dead one',
  async ([, platform], { world }) => {
    const pane = world.open(['bash', '--norc']);
    const pid = Number(world.tmux('display-message', '-p', '-t', pane, '#{pane_pid}'));
    const foreground = async () => (await platform.foreground(pid))?.map(({ argv }) => argv.join(' '));
    await until(async () => (await foreground())?.join() === 'bash --norc');
    world.keys(pane, 'sleep 98 & sleep 99 | cat', 'Enter');
    await until(async () => (await foreground())?.join() === 'sleep 99,cat');
    expect([await platform.argvOf(pid), platform.startOf(pid)]).toEqual([['bash', '--norc'], expect.any(String)]);
    await world.killTmux();
    await until(() => platform.startOf(pid) === null);
  },
);

test.for(PLATFORMS)('%s tells that a zombie is not running', async ([, platform], { world }) => {
  const pane = world.open(['sh', '-c', 'sleep 0.2 & echo "pid $!"; exec sleep 999']);
  await world.shows(pane, /pid \d+/);
  const pid = Number(/\d+/.exec(world.screen(pane))[0]);
  await until(() => {
    expect(platform.isRunning(process.pid)).toBe(true);
    return !platform.isRunning(pid);
  });
});
