// One test for each row of the crash table in docs/storage.md, judged by what the pane received.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { expect } from 'vitest';
import { crashing, ENQUEUE_STEPS, WATCHER_STEPS } from '../support/crash-steps.js';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

test('the table in the docs has these rows and no others', () => {
  const page = readFileSync(new URL('../../docs/storage.md', import.meta.url), 'utf8');
  const table = page.split('| Crash after |')[1].split('\n\n')[0];
  const rows = table
    .split('\n')
    .slice(2)
    .map((row) => row.split('|')[1].trim());
  expect(rows).toEqual(Object.keys({ ...ENQUEUE_STEPS, ...WATCHER_STEPS }));
});

test.for(Object.keys(ENQUEUE_STEPS))('enqueue is killed after: %s', async (row, { world }) => {
  const [when, step, outcome] = ENQUEUE_STEPS[row];
  const agent = await world.agent('w');
  const enqueue = ['enqueue', 'w', 'Do the job', '--id', 'job'];
  expect(await world.start(enqueue, crashing(when, step)).done).toMatchObject({ signal: 'SIGKILL', stdout: '' });

  await world.watchWarm();
  if (outcome === 'accepted') await world.reaches('w/job', 'done');
  else expect(world.list()).toEqual([]);
  await world.ok(...enqueue, '--wait');
  expect(agent.submitted()).toHaveLength(1);
});

test.for(Object.keys(WATCHER_STEPS))('the watcher is killed after: %s', async (row, { world }) => {
  const agent = await world.agent('w');
  const doomed = await world.watch(crashing(...WATCHER_STEPS[row]));
  world.drop('w', 'job.md', 'Do the job');
  expect((await doomed.done).signal).toBe('SIGKILL');

  await world.watchWarm();
  expect(await world.reaches('w/job', 'done')).toBe('finished\n');
  await until(() =>
    ['inbox/w', 'store/open', 'store/pickup'].every((folder) => readdirSync(world.path(folder)).length === 0),
  );
  await world.stop();
  expect(agent.input().match(/Do the job|\r/g)).toEqual(['Do the job', '\r']);
  expect(world.list().map(({ state }) => state)).toEqual(['done']);
  expect([world.buffers(), world.tmux('list-clients')]).toEqual(['', '']);
});

test('a paste that a person changed while no watcher ran is uncertain, and gets no Enter', async ({ world }) => {
  const agent = await world.agent('w');
  const doomed = await world.watch(crashing(...WATCHER_STEPS['Paste the text']));
  world.drop('w', 'job.md', 'Do the job');
  await doomed.done;
  world.keys(agent.pane, ' mine');
  await world.shows(agent.pane, /mine/);
  await world.watch();
  await world.reaches('w/job', 'uncertain');
  expect(agent.input().match(/Do the job|\r/g)).toEqual(['Do the job']);
});

test('a claim whose tmux server has gone is uncertain, and is not sent to its successor', async ({ world }) => {
  await world.agent('w');
  const doomed = await world.watch(crashing(...WATCHER_STEPS['Press Enter']));
  world.drop('w', 'job.md', 'Do the job');
  await doomed.done;
  await world.killTmux();
  const successor = await world.agent('w');
  await world.watch();
  await world.reaches('w/job', 'uncertain');
  expect(successor.input()).toBe('');
});

test('the watcher writes the markers of a report that was killed before it could', async ({ world }) => {
  await world.agent('w', { reply: null });
  await world.watch();
  await world.enqueue('w', 'Do the job', { id: 'job' });
  await world.reaches('w/job', 'delivered');
  const report = world.start(
    ['report', 'job', 'done', 'finished'],
    crashing('after', 'writeFileSync .*\\n.*"state":"done"'),
  );
  expect((await report.done).signal).toBe('SIGKILL');
  expect(await world.reaches('w/job', 'done')).toBe('finished\n');
});

test('a crash as a name is handed to a new drop leaves no old result under it', async ({ world }) => {
  const agent = await world.agent('w');
  const first = await world.watch();
  world.drop('w', 'job.md', 'First');
  await world.reaches('w/job', 'done');
  await Promise.all([world.stop(), first.done, agent.order({ busy: true })]);
  const doomed = await world.watch(crashing(...WATCHER_STEPS['Give it its name']));
  world.drop('w', 'job.md', 'Second');
  await doomed.done;
  await world.watch();
  await world.reaches('w/job', 'queued');
  expect(world.read('outbox/w/job.done')).toBeUndefined();
});

test('a crash as an unsent paste is taken back leaves no doubt', async ({ world }) => {
  const agent = await world.agent('w');
  const first = await world.watch(crashing(...WATCHER_STEPS['Append the claim']));
  world.drop('w', 'job.md', 'Do the job');
  await first.done;
  expect((await world.start(['watch'], crashing('before', 'writeFileSync .*\\n.*"release"')).done).signal).toBe(
    'SIGKILL',
  );
  await world.watch();
  await world.reaches('w/job', 'done');
  expect([agent.submitted().length, world.buffers()]).toEqual([1, '']);
});

test("a new watcher leaves the user's own buffer alone", async ({ world }) => {
  const agent = await world.agent('w');
  const doomed = await world.watch(crashing(...WATCHER_STEPS['Press Enter']));
  world.drop('w', 'job.md', 'Do the job');
  await doomed.done;
  world.tmux('set-buffer', 'copied');
  await world.watch();
  await world.reaches('w/job', 'done');
  expect([agent.submitted().length, world.buffers()]).toEqual([1, 'buffer0']);
});

test.for(['load', 'claim'])(
  'a watcher that was replaced before its %s was done loses nothing',
  async (FREEZE, { world }) => {
    const agent = await world.agent('w');
    const node = ['--import', new URL('../support/freeze.js', import.meta.url).href];
    const frozen = await world.watch({ node, env: { FREEZE } });
    await world.enqueue('w', 'Do the job', { id: 'job' });
    await until(() => world.buffers() && /T/.test(execFileSync('ps', ['-o', 'stat=', '-p', `${frozen.child.pid}`])));
    await world.ok('worker', 'pause', 'w');
    for (const name of readdirSync(world.path('store/watchers'))) utimesSync(world.path('store/watchers', name), 1, 1);
    await world.watch();
    await until(() => !world.buffers());
    await world.stop();
    frozen.child.kill('SIGCONT');
    await frozen.done;
    await world.ok('worker', 'resume', 'w');
    await world.watch();
    await world.reaches('w/job', 'done');
    expect(agent.submitted()).toHaveLength(1);
  },
);

test('a dropped file that cannot go at once leaves no buffer behind', async ({ world }) => {
  const agent = await world.agent('w');
  await world.watch();
  world.drop('w', 'first.md', 'First');
  await world.reaches('w/first', 'done');
  await agent.order({ busy: true });
  world.drop('w', 'second.md', 'Second');
  await world.held('w/second', /busy|working/);
  await until(() => !world.buffers());
  await agent.order({ busy: false });
  await world.reaches('w/second', 'done');
  expect([agent.submitted().length, world.buffers()]).toEqual([2, '']);
});
