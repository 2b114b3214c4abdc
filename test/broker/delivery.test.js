// Nothing is submitted twice, and `delivered` means submitted.
import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

describe.concurrent.for(['box', 'line'])('a program with an input %s', (look) => {
  test('a swallowed Enter is pressed again, and until then the message is not delivered', async ({ world }) => {
    const agent = await world.agent('w', { look, swallowEnters: 1 });
    await world.watchWarm();
    world.drop('w', 'job.md', 'Do the job');
    await until(() => agent.input().includes('\r'));
    expect(world.stateOf('w/job')).toBe('queued');
    await world.reaches('w/job', 'done');
    expect(agent.submitted()).toHaveLength(1);
    expect(agent.input().split('Do the job')).toHaveLength(2);
  });

  test('Enter is not pressed again once a person has added to the text', async ({ world }) => {
    const agent = await world.agent('w', { look, swallowEnters: 1 });
    await world.watchWarm();
    world.drop('w', 'job.md', 'Do the job');
    await until(() => agent.input().includes('\r'));
    world.keys(agent.pane, ' and mine');
    await world.reaches('w/job', 'uncertain');
    expect(agent.submitted()).toEqual([]);
  });

  test('a program that ignores Enter gets three, and the message is uncertain', async ({ world }) => {
    const agent = await world.agent('w', { look, swallowEnters: 99 });
    await world.watchWarm();
    const { code, stderr } = await world.run('enqueue', 'w', 'Do the job', '--wait');
    expect([code, stderr]).toEqual([5, expect.stringContaining('left unsubmitted')]);
    expect(agent.input().match(/Do the job|\r/g)).toEqual(['Do the job', '\r', '\r', '\r']);
  });

  test('a program that redraws 2 s late gets it once, and delays no other', async ({ world }) => {
    const slow = await world.agent('slow', { look, redrawMs: 2000 });
    await world.agent('quick', { look });
    await world.watchWarm();
    world.drop('slow', 'job.md', 'Do the job');
    await until(slow.input);
    world.drop('quick', 'job.md', 'Do the job');
    await world.reaches('quick/job', 'done');
    expect(world.stateOf('slow/job')).toBe('queued');
    await world.reaches('slow/job', 'done');
    expect(slow.input().match(/Do the job|\r/g)).toEqual(['Do the job', '\r']);
  });
});

test('text stays text on its way through tmux', async ({ world }) => {
  const agent = await world.agent('w');
  await world.watchWarm();
  const text = `-x "a" 'b' $HOME ~ \\n ; kill-server #{pane_id} #(id) %end {} é 日本 🙂\n\tsecond\\.`;
  await world.start(['enqueue', 'w', '-', '--raw', '--wait'], { input: `${text}\x1b[201~\x03\x1b[31m\r\n` }).done;
  expect(agent.submitted()).toEqual([text]);
});

test('symbols and scripts of doubtful width reach a prompt line', async ({ world }) => {
  const agent = await world.agent('w', { look: 'line' });
  await world.watchWarm();
  const lines = ['Copyright © 2024 Foo™', 'tests ✔ pass', 'mind ⚠️ the 👩‍🔬 gap', 'नमस्ते สวัสดี end', '日本語', '🙂'];
  for (const line of lines) await world.complete('w', line, { kind: 'raw' });
  expect(agent.submitted()).toEqual(lines);
});

test('a frame holds the id, the body once, the sender and the root, and no marker with the id', async ({ world }) => {
  const agent = await world.agent('w');
  await world.watchWarm();
  await world.ok('enqueue', 'w', '/clear the table\\', '--id', 't1', '--from', 'cron', '--wait');
  const [frame] = agent.submitted();
  expect(frame).toMatch(/^\[TASK\] t1 \/clear the table\\\n\n\(From cron at \d{4}-.*\)$/);
  expect(frame).toContain(`--root ${world.root} t1`);
  expect(frame).not.toMatch(/\[(DONE|ERROR|HELP|ACK|WAIT)\]\W*t1/);
});

test.for([
  ['box', 'is over 48 KiB', 'word '.repeat(10_000).trim()],
  ['line', 'has a newline', 'one\ntwo'],
  ['line', 'makes a frame of over 1,000 bytes', 'x'.repeat(900)],
])('for an input %s, a body that %s goes by path, and is rejected as raw mail', async ([look, , body], { world }) => {
  const agent = await world.agent('w', { look });
  await world.watchWarm();
  await world.complete('w', body);
  const [, path] = /Read the file (\S+)/.exec(agent.submitted()[0]);
  expect(readFileSync(path, 'utf8')).toBe(body);
  expect((await world.run('enqueue', 'w', `${body} ${'y'.repeat(200)}`, '--raw', '--wait')).code).toBe(4);
  expect(agent.submitted()).toHaveLength(1);
});

test('mail goes by priority, then by arrival, and files found together go in natural order', async ({ world }) => {
  const agent = await world.agent('w', { look: 'line' });
  await world.ok('enqueue', 'w', 'low', '--raw', '--priority', 'LOW', '--id', 'last');
  for (const name of ['job2', 'job10']) world.drop('w', `${name}.md`, `---\nkind: raw\n---\n${name}`);
  world.drop('w', 'urgent.json', '{"kind": "raw", "priority": "high", "body": "high"}');
  await world.watchWarm();
  await world.reaches('w/last', 'delivered');
  expect(agent.submitted()).toEqual(['high', 'job2', 'job10', 'low']);
});

test('an open task holds back tasks and raw mail, and notes pass them', async ({ world }) => {
  const agent = await world.agent('w', { reply: '[WAIT] {id} for the build' });
  await world.watchWarm();
  await world.enqueue('w', 'first', { id: 'first' });
  await world.reaches('w/first', 'wait');
  await world.enqueue('w', '/clear', { kind: 'raw' });
  await world.enqueue('w', 'second', { id: 'second' });
  await world.ok('enqueue', 'w', 'by the way', '--kind', 'note', '--wait');
  await world.held('second', /has the task first open/);
  expect(await world.ok('poll', 'w')).toBe('wait first\nfor the build');

  await world.cancel('first');
  await world.reaches('w/second', 'wait');
  expect(agent.submitted().map((text) => text.split(' ')[0])).toEqual(['[TASK]', '[NOTE]', '/clear', '[TASK]']);
});

test('expired and cancelled mail is never sent, and the sender sees it with or without a watcher', async ({
  world,
}) => {
  const agent = await world.agent('w', { dialog: true });
  world.drop('w', 'unwatched.md', '---\nttl: 100ms\n---\nstale');
  const { code, stderr } = await world.run('wait', 'w/unwatched');
  expect([code, stderr, world.stateOf('w/unwatched')]).toEqual([4, expect.stringContaining('expired'), 'expired']);
  await world.ok('enqueue', 'w', 'stale', '--ttl', '1ms', '--id', 'unseen');

  await world.watchWarm();
  world.drop('w', 'watched.md', '---\nttl: 300ms\n---\nstale');
  await world.ok('cancel', await world.ok('enqueue', 'w', 'stale'));
  await world.reaches('w/watched', 'expired');
  await world.reaches('w/unseen', 'expired');
  await agent.order({ dialog: false });
  await world.complete('w', 'fresh', { kind: 'raw' });
  expect(agent.submitted()).toEqual(['fresh']);
});

test.for([
  ['node', [process.execPath], '^> ', '6 * 7'],
  ['a line-mode reader', ['bash', '-c', 'while read -r -p "calc: " sum; do echo $((sum)); done'], '^calc: ', '6 * 7'],
])('%s takes raw mail at its prompt', async ([, command, prompt, line], { world }) => {
  const pane = world.open(command, { width: 40 });
  await world.shows(pane, /^(>|calc:)$/m);
  await world.bind('w', pane, '--prompt', prompt);
  await world.watchWarm();
  await world.complete('w', line, { kind: 'raw' });
  await world.shows(pane, /^42$/m);
  // These end just before, at and after the margin.
  for (let zeros = 28; zeros < 38; zeros++) await world.complete('w', `1+${'0'.repeat(zeros)}`, { kind: 'raw' });
});

test('Enter waits for the menu under a command to stand still', async ({ world }) => {
  world.write(
    `${world.folder}/.config/swarmq/config.yaml`,
    'profiles: { claude: { paste: { command_gap_ms: 1500 } } }',
  );
  const agent = await world.agent('w');
  await world.watch();
  await world.enqueue('w', '/quit', { kind: 'raw', id: 'quit' });
  await until(agent.input);
  for (let change = 0; change < 60; change++) await agent.order({ say: `Entry ${change}` });
  expect(agent.submitted()).toEqual([]);
  await world.reaches('w/quit', 'delivered');
});
