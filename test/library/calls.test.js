import { rmSync } from 'node:fs';
import { expect, vi } from 'vitest';
import { openQueue, SwarmqError } from '../../dist/index.js';
import { test } from '../support/test.js';

/** The library runs in this process, which must not lend it a pane or the user's own settings. */
function open(world) {
  for (const name of ['TMUX', 'TMUX_PANE']) vi.stubEnv(name, undefined);
  vi.stubEnv('XDG_CONFIG_HOME', world.folder);
  return openQueue({ root: world.root });
}

const codeOf = (call) => call.then(String, (error) => (error instanceof SwarmqError ? error.exitCode : error));

test('a handle sees a worker that is added later, and gives what the CLI prints', async ({ world }) => {
  const queue = await open(world);
  expect(await codeOf(queue.enqueue('w', 'Too soon'))).toBe(2);
  const agent = await world.agent('w', { reply: '[HELP] {id} Which?' });
  await world.watch();
  const { id } = await queue.enqueue('w', 'Do it', { id: 'job', priority: 'high', from: 'me' });
  expect(await queue.wait(id)).toMatchObject({ state: 'help', text: 'Which?', priority: 'high', from: 'me' });
  expect(await queue.reply(id, 'That one', { queue: true })).toMatchObject({ kind: 'reply' });
  await world.reaches('w/job', 'ack');
  expect(agent.submitted()[1]).toContain('That one');
  expect(await queue.report(id, 'done', 'Fine\n')).toEqual(await world.json('wait', id));
  expect(await queue.status()).toMatchObject({ root: world.root, workers: [{ name: 'w', queued: 0 }] });
});

test("a wait sees the dialog of a pool's member that joined meanwhile, and choose answers it", async ({ world }) => {
  await world.agent('old', { dialog: true, flags: ['--pool', 'p'] });
  await world.watch();
  const queue = await open(world);
  const waiting = queue.wait((await queue.enqueue('p', 'Do it', { id: 'job' })).id);
  const agent = await world.agent('new', { reply: null, choosable: true, flags: ['--pool', 'p'] });
  await world.reaches('p/job', 'delivered');
  await agent.order({ dialog: true });
  const { token } = (await waiting).dialog;
  expect(await codeOf(queue.choose('job', 1, { dialog: 'another' }))).toBe(4);
  expect(await queue.choose('job', 2, { dialog: token })).toMatchObject({ worker: 'new', label: 'No' });
  expect(agent.choices()).toEqual([2]);
});

test('events start at the call, a signal ends what waits, and failures have exit codes', async ({ world }) => {
  await world.shell('sh');
  const queue = await open(world);
  await queue.enqueue('sh', 'true', { id: 'first' });
  const stop = new AbortController();
  const { signal } = stop;
  const [past, fresh] = [true, false].map((past) => queue.events({ past, signal })[Symbol.asyncIterator]());
  await queue.enqueue('sh', 'true', { id: 'second', after: ['first'] });
  expect([(await past.next()).value.id, (await fresh.next()).value.id]).toEqual(['first', 'second']);
  expect(await queue.wait(['first'], { timeout: '10ms' })).toMatchObject([{ state: 'queued', final: false }]);

  const [waiting, next] = [queue.wait('first', { signal }), fresh.next()];
  stop.abort('enough');
  const aborted = [waiting, queue.enqueue('sh', 'true', { signal }), queue.cancel('first', { signal })];
  expect(await Promise.all(aborted.map(codeOf))).toEqual(['enough', 'enough', 'enough']);
  expect([(await next).done, (await queue.status()).workers[0].queued]).toEqual([true, 2]);
  await past.return();

  const bad = [
    queue.enqueue('sh', 'true', { priorty: 'high' }),
    queue.enqueue('sh', undefined),
    queue.wait('first', { timeout: 10 }),
    queue.wait([], { any: true }),
    queue.report('first', 'cancelled'),
    queue.reply('sh', 'Yes', { ttl: '1m' }),
    openQueue({ root: world.folder }),
  ];
  expect(await Promise.all(bad.map(codeOf))).toEqual(bad.map(() => 2));
  expect((await queue.cancel('first')).state).toBe('cancelled');
  expect(await codeOf(queue.cancel('first'))).toBe(4);
  rmSync(world.path('store'), { recursive: true });
  world.write(world.path('store'), '');
  expect(await codeOf(queue.enqueue('sh', 'true'))).toBe(125);
});
