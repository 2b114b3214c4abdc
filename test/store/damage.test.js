// Whatever is done to swarmq's own files, other mail flows and nothing outside the queue is read or written.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

const SWAPS = {
  link: (path, outside) => fs.symlinkSync(outside, path),
  fifo: (path) => execFileSync('mkfifo', [path]),
  huge: (path) => fs.truncateSync(path, 2 ** 30, fs.writeFileSync(path, '')),
  folder: (path) => fs.mkdirSync(join(path, 'inner'), { recursive: true }),
  torn: (path) => fs.writeFileSync(path, '{"id":'),
  scalar: (path) => fs.writeFileSync(path, '7'),
};

function swap(world, path, kind) {
  const outside = join(world.folder, 'secret');
  world.write(outside, 'SECRET');
  world.write(world.path(path, '../.keep'), '');
  fs.rmSync(world.path(path), { force: true, recursive: true });
  SWAPS[kind](world.path(path), outside);
}

test('a marker that is swapped for a link, a FIFO, a folder or 1 GiB is no report', async ({ world }) => {
  await world.agent('w', { reply: null });
  await world.watchWarm();
  world.drop('w', 'name.md', '---\nid: job\n---\nDo the job');
  await world.reaches('w/name', 'delivered');
  const swaps = {
    'job.done': 'link',
    'job.error': 'fifo',
    'job.help': 'huge',
    'job.ack': 'folder',
    'job.status': 'link',
    'name.status': 'link',
    'name.done': 'folder',
  };
  for (const [file, kind] of Object.entries(swaps)) swap(world, `outbox/w/${file}`, kind);
  expect((await world.json('poll', 'job')).state).toBe('delivered');
  await world.ok('report', 'job', 'done', 'Real');
  expect([
    await world.reaches('w/name', 'done'),
    await world.reaches('w/job', 'done'),
    world.read('../secret'),
  ]).toEqual(['Real\n', 'Real\n', 'SECRET']);
});

test.for(Object.keys(SWAPS))("mail flows when every note of a worker's is damaged: %s", async (kind, { world }) => {
  await world.agent('w');
  const notes = ['holds', 'last', 'limits', 'dialogs', 'choices', 'raised', 'overheard', 'storms'].map(
    (folder) => `${folder}/w`,
  );
  for (const path of [...notes, 'hooks/job', 'depths/w.out', 'events.jsonl', 'told', 'watchers/1'])
    swap(world, `store/${path}`, kind);
  await world.watchWarm();
  expect(await world.ok('enqueue', 'w', 'Do the job', '--id', 'job', '--wait', '--timeout', '25s')).toBe('finished');
  expect(`${await world.ok('status')}${await world.ok('log')}`).not.toContain('SECRET');
  expect(world.read('../secret')).toBe('SECRET');
});

test('damaged journals are kept and reported, and hold up nothing', async ({ world }) => {
  const agent = await world.agent('w', { busy: true });
  const header = (id, more) => JSON.stringify({ ...JSON.parse(world.read('store/mail/sound')), id, ...more });
  await world.enqueue('w', 'Spoilt while it waits', { id: 'spoilt' });
  await world.enqueue('w', 'Sound', { id: 'sound' });
  for (const kind of Object.keys(SWAPS)) {
    swap(world, `store/mail/${kind}`, kind);
    world.write(world.path('store/open', kind), '');
  }
  const misshapen = { body: 5, after: 'x', notify: '../x', arrived: 1e300 };
  for (const [key, value] of Object.entries(misshapen))
    world.write(world.path('store/open', key), header(key, { [key]: value }));
  const entries = [
    { type: 'claim', claim: 5 },
    { type: 'alias', worker: '../..', name: 'x' },
    { type: 'state', state: 'rejected', reason: {} },
    'text',
    { type: 'toString' },
  ];
  fs.appendFileSync(
    world.path('store/mail/sound'),
    `${entries.map((entry) => JSON.stringify(entry)).join('\n')}\n{"type":"sta`,
  );
  await world.watchWarm();
  fs.truncateSync(world.path('store/mail/spoilt'), 10);

  await agent.order({ busy: false });
  await world.reaches('w/sound', 'done');
  await world.ok('prune', '--older-than', '0s');
  const reported = (await world.status()).problems.map((problem) => /message (\w+) is damaged/.exec(problem)[1]);
  expect(reported.sort()).toEqual(['spoilt', ...Object.keys({ ...SWAPS, ...misshapen })].sort());
  expect([agent.submitted().length, world.read('store/mail/torn')]).toEqual([1, '{"id":']);
});

test("a link or a file in place of one of swarmq's folders is set aside and reported", async ({ world }) => {
  await world.agent('w');
  await world.watchWarm();
  const outside = join(world.folder, 'outside');
  fs.mkdirSync(outside);
  for (const folder of ['tmp', 'names']) {
    fs.rmSync(world.path('store', folder), { recursive: true, force: true });
    fs.symlinkSync(outside, world.path('store', folder));
  }
  swap(world, 'store/last', 'torn');
  await until(async () => (await world.status()).problems.length === 3);
  world.drop('w', 'job.md', 'Do the job');
  await world.reaches('w/job', 'done');
  expect(fs.readdirSync(outside)).toEqual([]);
});
