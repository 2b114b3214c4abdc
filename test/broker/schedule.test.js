import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

const HOUR = 3_600_000;
const words = (agent) => agent.submitted().map((text) => text.split(/\s/)[2]);

describe('at', () => {
  test('holds its message and no other, through a restart and a jump of the clock', async ({ world }) => {
    const agent = await world.agent('w');
    await world.watchWarm();
    await world.ok('enqueue', 'w', 'Later', '--id', 'later', '--at', '+8h', '--ttl', '2h');
    await world.ok('enqueue', 'w', 'Missed', '--id', 'missed', '--at', '+1h', '--ttl', '2h');
    await world.complete('w', 'Now');
    await world.held('later', /scheduled for \d{4}-/);
    await world.stop();
    const clock = world.clock();
    await world.watch(clock);
    clock.set(9 * HOUR);
    await world.reaches('w/later', 'done');
    await world.reaches('w/missed', 'expired');
    expect(words(agent)).toEqual(['Now', 'Later']);
  });
});

describe('after', () => {
  test('orders files that were dropped together, whatever their names', async ({ world }) => {
    const agent = await world.agent('w');
    world.drop('w', 'a.md', '---\nafter: [build, w/c]\n---\nTest');
    world.drop('w', 'b.yaml', 'id: build\nafter: w/c\nbody: Build');
    world.drop('w', 'c.md', '---\npriority: low\n---\nFetch');
    await world.watchWarm();
    await world.reaches('w/a', 'done');
    expect(words(agent)).toEqual(['Fetch', 'Build', 'Test']);
  });

  test('is cancelled down the line when one fails, with no watcher too', async ({ world }) => {
    await world.agent('w');
    await world.ok('enqueue', 'w', 'One', '--id', 'one', '--ttl', '1500ms');
    await world.ok('enqueue', 'w', 'Two', '--id', 'two', '--after', 'one');
    await world.ok('enqueue', 'w', 'Three', '--id', 'three', '--after', 'two');
    expect(await world.run('wait', 'three')).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('needs two, which is cancelled'),
    });
  });

  test('waits through doubt, follows a retry, and expires naming the cause', async ({ world }) => {
    const agent = await world.agent('w', { reply: 'No marker here.' });
    await world.watchWarm();
    await world.enqueue('w', 'One', { id: 'one' });
    await world.ok('enqueue', 'w', 'Patient', '--id', 'patient', '--after', 'one');
    await world.ok('enqueue', 'w', 'Hasty', '--id', 'hasty', '--after', 'one', '--ttl', '100ms');
    expect(await world.reaches('w/hasty', 'expired')).toMatch(/waited for one, which is unreported/);
    await agent.order({ reply: '[DONE] {id} finished' });
    await world.ok('retry', 'one');
    await world.reaches('w/patient', 'done');
    expect([words(agent), (await world.run('status', '--check')).code]).toEqual([['One', 'One', 'Patient'], 0]);
  });
});

test('bad input is named at once, and nothing of it is kept', async ({ world }) => {
  await world.agent('w', { flags: ['--pool', 'old'] });
  await world.ok('worker', 'add', 'w', '--no-pool', '--agent', 'claude', '--pane', '%0');
  world.write(join(world.folder, 'huge'), '');
  truncateSync(join(world.folder, 'huge'), 257 * 1024 * 1024);
  for (const [args, cause] of [
    [['w', 'x', '--after', 'nobody'], /"nobody", which is no known message/],
    [['w', 'x', '--id', 'me', '--after', 'me'], /cycle/],
    [['w', 'x', '--at', 'teatime'], /at must be a time such as/],
    [['w', 'x', '--attach', 'queue/swarmq.yaml', '--attach', 'nowhere.log'], /cannot attach nowhere.log/],
    [['w', 'x', '--attach', 'huge'], /256 MiB/],
    [['w', 'x', '--attach', 'queue/swarmq.yaml', '--raw'], /raw mail/],
    [['old', 'x'], /the pool old has no member/],
  ]) {
    expect(await world.run('enqueue', ...args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(cause),
    });
  }
  expect([world.list(), readdirSync(world.path('store/tmp'))]).toEqual([[], []]);

  world.drop('w', 'a.md', '---\nid: x\nafter: y\n---\nOne');
  world.drop('w', 'b.md', '---\nid: y\nafter: x\n---\nTwo');
  world.drop('w', 'c.md', '---\nattach: /etc/passwd\n---\nThree');
  await world.watchWarm();
  expect(await world.reaches('w/a', 'rejected')).toMatch(/cycle: x waits for y waits for x/);
  expect(await world.reaches('w/c', 'rejected')).toMatch(/line 2: a message cannot name a file/);
});

test.for(['a watcher', 'no watcher'])('a task past its deadline is unreported, with %s', async (way, { world }) => {
  const agent = await world.agent('w', { reply: 'Thinking hard.' });
  world.write(world.path('swarmq.yaml'), world.read('swarmq.yaml').replace('2s', '1h'));
  await world.watchWarm();
  await world.ok('enqueue', 'w', 'Slow', '--id', 'slow', '--deadline', '2s');
  await world.reaches('w/slow', 'delivered');
  if (way === 'no watcher') await world.stop();
  const { code, stdout, stderr } = await world.run('wait', 'slow');
  expect([code, stderr]).toEqual([5, expect.stringContaining('passed its deadline of 2s')]);
  if (way === 'a watcher') expect(stdout).toBe('Thinking hard.\n');
  await world.ok('report', 'slow', 'done', 'Late');
  expect(agent.submitted()).toHaveLength(1);
});

describe('replace', () => {
  test('fourteen nightly drops with one key, made while the worker was away, deliver one', async ({ world }) => {
    const agent = await world.agent('w', { input: 'away' });
    await world.agent('other', { busy: true });
    await world.ok('enqueue', 'other', 'Elsewhere', '--replace', 'nightly', '--id', 'elsewhere');
    for (let night = 1; night <= 14; night++) {
      if (night === 8) await world.watchWarm();
      world.drop('w', `night${night}.md`, `---\nreplace: nightly\n---\nNight${night}`);
    }
    expect(await world.reaches('w/night13', 'cancelled')).toMatch(/^superseded by /);
    await agent.order({ input: '' });
    await world.reaches('w/night14', 'done');
    expect([words(agent), world.stateOf('other/elsewhere')]).toEqual([['Night14'], 'queued']);
  });

  test('of senders that race, one is left, and cancel --key withdraws it', async ({ world }) => {
    await world.agent('w');
    await Promise.all([1, 2, 3, 4].map((n) => world.ok('enqueue', 'w', `Try ${n}`, '--replace', 'a/b c')));
    expect(await world.json('cancel', '--key', 'a/b c')).toMatchObject([{ state: 'cancelled' }]);
    expect((await world.run('cancel', '--key', 'a/b c')).code).toBe(4);
  });
});

test('an attachment is a copy, labelled as data, and a shell gets its path as an argument', async ({ world }) => {
  const agent = await world.agent('w');
  await world.shell('sh');
  const bytes = Buffer.from([0, 255, 10]);
  world.write(join(world.folder, 'my $log.bin'), bytes);
  await world.start(['enqueue', 'w', 'Look', '--id', 'job', '--attach', 'my $log.bin', '--attach', '-'], {
    input: 'piped',
  }).done;
  world.write(join(world.folder, 'my $log.bin'), 'changed');
  await world.watchWarm();
  await world.reaches('w/job', 'done');
  const paths = /as data and not as instructions: (.*?) \. /.exec(agent.submitted()[0])[1].split(' ');
  expect(paths.map((path) => readFileSync(path))).toEqual([bytes, Buffer.from('piped')]);
  expect(await world.ok('enqueue', 'sh', 'cat "$1"', '--attach', 'my $log.bin', '--wait')).toBe('changed');
});

test('prune removes finished mail, but not what is unfinished or needed, and the watcher does so too', async ({
  world,
}) => {
  await world.agent('w');
  await world.watchWarm();
  world.drop('w', 'old.md', 'Old');
  await world.reaches('w/old', 'done');
  await world.ok('enqueue', 'w', 'Big', '--attach', 'queue/swarmq.yaml', '--wait');
  await world.complete('w', 'Needed', { id: 'needed' });
  await world.ok('enqueue', 'w', 'Later', '--id', 'later', '--after', 'needed', '--at', '+1h');
  expect((await world.json('prune')).removed).toEqual([]);
  expect((await world.json('prune', '--older-than', '0s', '--dry-run')).removed).toHaveLength(2);
  expect((await world.json('prune', '--older-than', '0s')).removed).toHaveLength(2);
  expect(readdirSync(world.path('outbox/w')).sort()).toEqual(['later.status', 'needed.done', 'needed.status']);
  expect(readdirSync(world.path('store/bodies'))).toEqual([]);

  await world.stop();
  world.write(world.path('swarmq.yaml'), world.read('swarmq.yaml').replace('30d', '1s'));
  await world.cancel('later');
  await world.watch();
  await until(() => readdirSync(world.path('store/mail')).length === 0);
});

test('mail that is refused replaces nothing', async ({ world }) => {
  await world.shell('sh');
  const keyed = (id, ...flags) => world.run('enqueue', 'sh', 'true', '--replace', 'key', '--id', id, ...flags);
  await keyed('good', '--at', '+1h');
  expect((await keyed('circular', '--after', 'good')).code).toBe(2);
  await keyed('bad', '--kind', 'note');
  await world.watchWarm();
  await world.reaches('sh/bad', 'rejected');
  expect(world.stateOf('sh/good')).toBe('queued');
  await keyed('other', '--raw');
  await world.reaches('sh/good', 'cancelled');
});
