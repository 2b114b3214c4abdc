// Keys go only where they are safe.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';
import { SHELLS } from '../support/world.js';

const HOLDS = {
  'a draft': {
    begin: (world, { pane }) => world.keys(pane, 'half a thought'),
    shown: /half a thought/,
    reason: /draft/,
    end: (world, { pane }) => world.keys(pane, 'C-u'),
  },
  'a draft with the cursor at its start': {
    begin: (world, { pane }) => world.keys(pane, 'half a thought', 'C-a'),
    shown: /half a thought/,
    reason: /draft/,
    end: (world, { pane }) => world.keys(pane, 'C-u'),
  },
  'a dialog': {
    begin: (_, agent) => agent.order({ dialog: true }),
    shown: /roceed\?/,
    reason: /dialog|Proceed/,
    end: (_, agent) => agent.order({ dialog: false }),
  },
  'copy mode': {
    begin: (world, { pane }) => world.tmux('copy-mode', '-t', pane),
    reason: /copy mode/,
    end: (world, { pane }) => world.keys(pane, '-X', 'cancel'),
  },
  'input that is turned off': {
    begin: (world, { pane }) => world.tmux('select-pane', '-d', '-t', pane),
    reason: /input to its pane is off/,
    end: (world, { pane }) => world.tmux('select-pane', '-e', '-t', pane),
  },
};

describe.for(['box', 'line'])('a program with an input %s', (look) => {
  test.for(Object.keys(HOLDS))('%s holds the mail with no key sent, until it is gone', async (name, { world }) => {
    const { begin, shown = /./, reason, end } = HOLDS[name];
    const agent = await world.agent('w', { look });
    await world.watchWarm();
    await begin(world, agent);
    await world.shows(agent.pane, shown);
    world.drop('w', 'job.md', 'Do the job');
    await world.held('w/job', reason);
    expect(agent.input()).not.toMatch(/TASK|\r/);

    await end(world, agent);
    await world.reaches('w/job', 'done');
    expect(agent.submitted()).toEqual([expect.stringMatching(/^\[TASK\] \S+ Do the job/)]);
    expect(agent.answers()).toEqual([]);
  });

  test('a dialog that opens between the paste and Enter gets no Enter', async ({ world }) => {
    const agent = await world.agent('w', { look, dialogOnPaste: true });
    await world.watchWarm();
    world.drop('w', 'job.md', 'Do the job');
    expect(await world.reaches('w/job', 'uncertain')).toMatch(/Enter was withheld/);
    expect(agent.input()).not.toContain('\r');
    await until(
      () => world.buffers() === '',
      () => 'the unused Enter to be deleted',
    );
  });

  test('a dialog that opens at the first Enter gets no second', async ({ world }) => {
    const agent = await world.agent('w', { look, dialogOnEnter: true });
    await world.watchWarm();
    world.drop('w', 'job.md', 'Do the job');
    await until(() => !['queued', undefined].includes(world.stateOf('w/job')));
    await world.stop();
    expect(agent.input().split('\r')).toHaveLength(2);
    expect(agent.answers()).toEqual([]);
  });

  test('with synchronize-panes on, the neighbours get nothing', async ({ world }) => {
    const agent = await world.agent('w', { look, height: 50 });
    const neighbour = world.fake('neighbour', { look });
    const pane = world.tmux('split-window', '-t', agent.pane, '-PF#{pane_id}', ...neighbour.command);
    await until(neighbour.isReady);
    world.tmux('set-option', '-w', '-t', pane, 'synchronize-panes', 'on');
    await world.watchWarm();
    world.drop('w', 'job.md', 'Do the job');
    await world.reaches('w/job', 'done');
    world.keys(pane, 'x');
    await until(neighbour.input);
    expect(neighbour.input()).toBe('x');
  });
});

test('a dim suggestion is no draft, and is not submitted', async ({ world }) => {
  const agent = await world.agent('w', { ghost: 'Yes, delete it all' });
  await world.watchWarm();
  await world.complete('w', 'hello', { kind: 'raw' });
  expect(agent.submitted()).toEqual(['hello']);
});

test('a password prompt holds the mail, even one that matches the prompt', async ({ world }) => {
  const script =
    'read -r -p "> " x; read -r -s -p "> " secret; echo "$secret" >secret; echo; read -r -p "> " x; sleep 99';
  world.write(join(world.folder, 'login.sh'), script);
  const pane = world.open(['bash', 'login.sh']);
  await world.bind('w', pane, '--prompt', '^> ');
  world.keys(pane, 'Enter');
  await world.shows(pane, />\s*\n>/);
  await world.watchWarm();
  await world.enqueue('w', 'not a password', { kind: 'raw', id: 'm' });
  await world.held('m', /password/);

  world.keys(pane, 'hunter2', 'Enter');
  await world.reaches('w/m', 'delivered');
  expect(world.read('../secret')).toBe('hunter2\n');
});

test('a dead pane holds the mail, and the server lives', async ({ world }) => {
  const agent = await world.agent('w');
  world.tmux('set-option', '-g', 'remain-on-exit', 'on');
  world.keys(agent.pane, 'C-d');
  await until(() => world.tmux('display-message', '-p', '-t', agent.pane, '#{pane_dead}') === '1');
  await world.watchWarm();
  world.drop('w', 'job.md', 'Do the job');
  await world.held('w/job', /pane is dead/);

  world.tmux('respawn-pane', '-t', agent.pane);
  await world.reaches('w/job', 'done');
});

test('a shell left behind with the same prompt gets nothing, and mail resumes with the program', async ({ world }) => {
  const agent = world.fake('w', { look: 'line' });
  const pane = world.open(['env', 'PS1=> ', ...SHELLS.bash]);
  const launch = () => world.keys(pane, agent.command.map((word) => `'${word}'`).join(' '), 'Enter');
  await world.shows(pane, />/);
  launch();
  await until(agent.isReady);
  await world.bind('w', pane, '--prompt', '^> ');
  world.keys(pane, 'C-d');
  await until(async () => (await world.status()).workers[0].state === 'gone');
  await world.watchWarm();
  await world.enqueue('w', 'touch ran', { kind: 'raw', id: 'm' });
  await world.held('m', /has left its pane to bash/);
  expect(world.screen(pane)).not.toContain('touch');

  launch();
  await world.reaches('w/m', 'delivered');
  expect(agent.submitted()).toEqual(['touch ran']);
  expect(existsSync(join(world.folder, 'ran'))).toBe(false);
});

test('a pane id that is used again after a tmux restart gets nothing until it is bound', async ({ world }) => {
  const first = await world.agent('w');
  await world.watchWarm();
  await world.killTmux();
  world.drop('w', 'job.md', 'Do the job');
  await world.held('w/job', /no tmux server/);

  const second = world.fake('second', {});
  expect(world.open(second.command)).toBe(first.pane);
  await world.held('w/job', /tmux was restarted/);
  expect(second.input()).toBe('');
  await world.bind('w', first.pane, '--agent', 'claude');
  await world.reaches('w/job', 'done');
});

test('an edit of swarmq.yaml cannot turn an agent into a shell, or allow shell escapes', async ({ world }) => {
  const agent = await world.agent('w');
  await world.watchWarm();
  await world.enqueue('w', ' \u200b!touch ran', { kind: 'raw', id: 'first' });
  expect(await world.reaches('w/first', 'rejected')).toMatch(/--allow-shell/);
  await world.stop();

  const honest = world.read('swarmq.yaml');
  await world.enqueue('w', '!touch ran', { kind: 'raw', id: 'second' });
  for (const edit of ['agent: shell', 'agent: claude\n    allow_shell: true']) {
    world.write(world.path('swarmq.yaml'), honest.replace('agent: claude', edit));
    expect((await world.status()).workers[0].state).toBe('gone');
  }
  await world.watch();
  await world.held('second', /binding was changed/);
  expect(agent.input()).toBe('');

  await world.bind('w', agent.pane, '--agent', 'claude', '--allow-shell');
  await world.reaches('w/second', 'delivered');
});
