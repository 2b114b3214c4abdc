// Entering control mode while a server changes can crash it.
import { expect } from 'vitest';
import { restlessTmux } from '../support/restless.js';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

test('while windows are being made, mail goes without control mode, and with it afterwards', async ({ world }) => {
  const agent = await world.agent('w');
  const tmux = restlessTmux(world);
  tmux.stir();
  await world.watch(tmux);
  world.drop('w', 'first.md', 'First');
  await world.reaches('w/first', 'done');
  expect(tmux.controlClients()).toBe(0);

  tmux.settle();
  await agent.order({ busy: true });
  world.drop('w', 'second.md', 'Second');
  await until(() => world.tmux('list-clients'));
  await agent.order({ busy: false });
  await world.reaches('w/second', 'done');
  expect([tmux.controlClients(), agent.submitted().length, world.buffers()]).toEqual([1, 2, '']);
});

test('no control client lies in wait for a server that is being started again', async ({ world }) => {
  await world.agent('w');
  const tmux = restlessTmux(world);
  await world.watch(tmux);
  await until(() => world.tmux('list-clients'));
  await world.killTmux();
  world.drop('w', 'job.md', 'Do the job');
  await world.held('w/job', /no tmux server/);
  tmux.stir();
  await world.agent('w');
  await world.reaches('w/job', 'done');
  expect(tmux.controlClients()).toBe(1);
});
