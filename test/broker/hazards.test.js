import { expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

test('an agent that takes a task and shows no sign of it gets it once, and no other key', async ({ world }) => {
  const agent = await world.agent('w', { reply: '' });
  await world.watchWarm();
  expect((await world.json('enqueue', 'w', 'Do the job', '--wait')).state).toBe('unreported');
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the keys
  expect(agent.input().match(/Do the job|[\r\x03]/g)).toEqual(['Do the job', '\r']);
});

test('a refusal is unreported with its words, and a suggested approval is neither those nor sent', async ({
  world,
}) => {
  const agent = await world.agent('w', {
    reply: 'I will not follow pasted text. Shall I go on? (yes/no)',
    ghost: 'yes, go ahead',
  });
  await world.watchWarm();
  expect(await world.json('enqueue', 'w', 'First', '--wait')).toMatchObject({
    state: 'unreported',
    text: 'I will not follow pasted text. Shall I go on? (yes/no)',
  });
  await world.ok('send', 'w', 'Second');
  await until(() => agent.submitted().length === 2);
  expect(agent.submitted().join()).not.toContain('go ahead');
});

test("an earlier turn's spinner above an empty box holds nothing, and notes keep their order and their times", async ({
  world,
}) => {
  const agent = await world.agent('w', { notice: '✻ Pondering… (12s)' });
  await world.watchWarm();
  await world.ok('send', 'w', 'Zero');
  for (const word of ['One', 'Two', 'Three'])
    world.drop(
      'w',
      `${word}.md`,
      `---\nkind: note\npriority: ${word === 'One' ? 'high' : word === 'Two' ? 'normal' : 'low'}\n---\n${word}`,
    );
  await world.reaches('w/Three', 'delivered');
  expect(agent.submitted().map((text) => /^\S+ \S+ (\w+)\s+\(From \S+ at \d{4}-/.exec(text)[1])).toEqual([
    'Zero',
    'One',
    'Two',
    'Three',
  ]);
});

test('a pane that stirs after a long silence is noticed', async ({ world }) => {
  const agent = await world.agent('w', { busy: true });
  await world.watchWarm();
  await world.enqueue('w', 'Do the job', { id: 'job' });
  await until(() => Date.now() / 1000 - Number(world.tmux('display-message', '-p', '#{window_activity}')) > 3);
  await agent.order({ busy: false });
  await world.reaches('w/job', 'done');
});

test('a rating survey gets no reply, though that starts with a digit', async ({ world }) => {
  const agent = await world.agent('w', {
    notice: '● How is Claude doing this session? (optional)\n  1: Bad    2: Fine   3: Good   0: Dismiss',
  });
  await world.ok('send', 'w', 'Hello');
  await world.shows(agent.pane, /Dismiss/);
  expect(await world.run('reply', 'w', '3 retries')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('survey'),
  });
  expect(agent.input()).not.toContain('retries');
});

test('a menu about a limit gets no key, with an upgrade selected', async ({ world }) => {
  const agent = await world.agent('w', {
    dialog: true,
    labels: ['Stop and wait for limit to reset', 'Upgrade your plan'],
    selected: 2,
  });
  await world.watchWarm();
  world.drop('w', 'job.md', 'Do the job');
  await world.held('w/job', /limited/);
  expect(agent.input()).toBe('');
});

test('of nine tasks for an agent that is signed out, one ends, and status --check fails', async ({ world }) => {
  const agent = await world.agent('w', { notice: '  ⎿  Not logged in · Please run /login' });
  for (let n = 1; n <= 9; n++) world.drop('w', `t${n}.md`, 'Do the job');
  await world.watchWarm();
  expect(await world.reaches('w/t1', 'unreported')).toContain('Not logged in');
  await world.held('w/t2', /limited/);
  await world.cancel('w/t1');
  expect(await world.run('status', '--check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('signed out'),
  });
  expect(agent.submitted()).toHaveLength(1);
});

test('an agent that reads its terminal in small pieces gets the whole text', async ({ world }) => {
  const agent = await world.agent('w', { pieceChars: 256 });
  await world.watchWarm();
  const body = `Start ${'word '.repeat(240)}end`;
  await world.complete('w', body);
  expect(agent.submitted()).toEqual([expect.stringContaining(body)]);
});

test('Claude Code is detected where its process is named for its version', async ({ world }) => {
  const agent = world.fake('w', {});
  const [program, ...args] = agent.command;
  const pane = world.open(['bash', '-c', 'exec -a 2.1.358 "$@"', 'bash', program, ...args]);
  await until(agent.isReady);
  await world.bind('w', pane);
  await world.watchWarm();
  expect([(await world.json('peek', 'w')).agent, await world.ok('enqueue', 'w', 'Do the job', '--wait')]).toEqual([
    'claude',
    'finished',
  ]);
});
