import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

describe.for(['box', 'line'])('a program with an input %s', (look) => {
  test('a reply puts help back to ack, and the same question can be asked again', async ({ world }) => {
    const agent = await world.agent('w', {
      look,
      height: 60,
      reply: '[HELP] {id} Which one?',
      followUp: '[HELP] {id} Which one?',
    });
    await world.watch();
    expect((await world.run('enqueue', 'w', 'Do the job', '--id', 't1', '--wait')).code).toBe(3);
    await world.ok('reply', agent.pane, 'Guess');
    await until(async () => (await world.json('show', 't1')).history.length > 3 && world.stateOf('w/t1') === 'help');

    await agent.order({ followUp: 'Working on it.' });
    await world.ok('reply', 't1', 'The first');
    await agent.order({ say: '[DONE] {id} finished' });
    await world.reaches('w/t1', 'done');
    const states = (await world.json('show', 't1')).history.map(({ state }) => state);
    expect(states.slice(-3)).toEqual(['help', 'ack', 'done']);
    expect(agent.submitted()[2]).toMatch(/^\[REPLY\] \w+ The first\s+\(From .*task t1/);
  });
});

test('a reply needs no watcher', async ({ world }) => {
  const agent = await world.agent('w');
  await Promise.all(['One', 'Two'].map((text) => world.run('reply', 'w', text)));
  await world.ok('reply', 'w', 'Three');
  const delivered = (await world.json('list', '--state', 'delivered')).length;
  expect(agent.submitted()).toEqual(
    Array(delivered).fill(expect.stringMatching(/^\[REPLY\] \w+ (One|Two|Three)\n\n[^\n]*$/)),
  );
});

test.for([
  ['busy', { busy: true }],
  ['blocked', { dialog: true }],
  ['draft', { input: 'mine' }],
])('a reply to a pane that is %s is refused, and nothing is left queued', async ([state, behaviour], { world }) => {
  const agent = await world.agent('w', behaviour);
  await world.watch();
  expect(await world.run('reply', 'w', '1')).toMatchObject({ code: 4, stderr: expect.stringContaining(state) });
  expect([agent.input(), await world.json('list')]).toEqual(['', []]);
});

test('cancel --interrupt presses one Escape, in that pane alone, and none at an idle one', async ({ world }) => {
  const agent = await world.agent('w', { reply: null, height: 50 });
  const neighbour = world.fake('neighbour', {});
  const pane = world.tmux('split-window', '-t', agent.pane, '-PF#{pane_id}', ...neighbour.command);
  await until(neighbour.isReady);
  world.tmux('set-option', '-w', '-t', pane, 'synchronize-panes', 'on');
  await world.watch();
  await world.ok('enqueue', 'w', 'Slow', '--id', 'slow');
  await world.reaches('w/slow', 'delivered');
  await agent.order({ reply: '[WAIT] {id} for you' });
  await world.ok('enqueue', 'w', 'Waits', '--id', 'waits');
  await world.ok('cancel', 'slow', '--interrupt');
  await world.reaches('w/waits', 'wait');
  await world.ok('cancel', 'waits', '--interrupt');

  world.keys(agent.pane, 'x');
  await until(() => neighbour.input() && agent.input().endsWith('x'));
  expect([neighbour.input(), agent.input().split('\r\x1b\x1b[200~').length, agent.input().endsWith('\rx')]).toEqual([
    'x',
    2,
    true,
  ]);
});

test("cancel --interrupt stops a shell's task", async ({ world }) => {
  const pane = await world.shell('sh');
  await world.watch();
  await world.ok('enqueue', 'sh', 'echo started; sleep 999', '--id', 'job');
  await world.shows(pane, /^started/m);
  await world.ok('cancel', 'job', '--interrupt');
  expect(await world.ok('enqueue', 'sh', 'echo next', '--wait')).toBe('next');
  expect(world.stateOf('sh/job')).toBe('cancelled');
});

test('fresh clears just before its own task, and is rejected where nothing can be cleared', async ({ world }) => {
  const agent = await world.agent('w');
  await world.shell('sh');
  await world.ok('enqueue', 'w', 'First');
  world.drop('w', 'second.md', '---\nfresh: true\n---\nSecond');
  await world.watch();
  await until(() => agent.submitted().includes('/clear'));
  await world.ok('enqueue', 'w', 'Urgent', '--priority', 'high', '--wait');
  await world.reaches('w/second', 'done');
  expect(agent.submitted().map((text) => /First|Second|Urgent|\/clear/.exec(text)[0])).toEqual([
    'First',
    '/clear',
    'Second',
    'Urgent',
  ]);
  expect((await world.run('enqueue', 'sh', 'true', '--fresh', '--wait')).code).toBe(4);
});
