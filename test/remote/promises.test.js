import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect } from 'vitest';
import { openQueue } from '../../dist/index.js';
import { until } from '../support/until.js';
import { joined, test } from './fixtures.js';

const tasksOf = (agent) => agent.submitted().map((text) => text.split(' ')[1]);

test('mail for a bridge that is down waits, expires on time, and keeps its options', async ({ world, net }) => {
  const { agent, bridge, again } = await joined({ world, net });
  await bridge.kill();
  const sent = await net.run('enqueue', 'a', 'Work', '--id', 'kept');
  expect(sent).toMatchObject({ code: 0, stderr: expect.stringContaining('no bridge is connected from desk') });
  expect(await net.run('enqueue', 'a', 'Work', '--id', 'brief', '--ttl', '300ms', '--wait')).toMatchObject({ code: 4 });
  for (const night of [1, 2, 3]) await net.enqueue('a', 'Nightly', { id: `night${night}`, replace: 'nightly' });
  await net.ok('enqueue', 'a', 'Work', '--id', 'keyed', '--replace', 'other');
  await net.ok('cancel', '--key', 'other');
  for (const n of [1, 2, 3, 4]) await net.ok('enqueue', 'a', 'Work', '--id', `after${n}`, '--after', 'kept,night3');
  await net.ok('enqueue', 'a', 'Work', '--id', 'urgent', '--priority', 'high');
  expect((await net.run('enqueue', 'a', 'Work', '--replace', 'nightly', '--after', 'night3')).code).toBe(2);
  const { hosts, workers } = await net.json('status');
  expect(hosts).toMatchObject([{ name: 'desk', connected: false }]);
  expect(workers.find(({ name }) => name === 'a')).toMatchObject({
    state: 'unknown',
    queued: 7,
    next: { id: 'urgent' },
  });

  await again();
  await net.ok('wait', 'after4');
  expect(tasksOf(agent)).toEqual(['urgent', 'kept', 'night3', 'after1', 'after2', 'after3', 'after4']);
});

test('a result that is made offline arrives later, and nothing prunes it first', async ({ world, net }) => {
  const { agent, bridge, again, server } = await joined({ world, net }, { reply: null });
  await net.enqueue('a', 'Work', { id: 'job' });
  await net.reaches('job', 'delivered');
  const waiting = (await openQueue({ server: server.url })).wait('job');
  await bridge.kill();
  expect(await net.run('cancel', 'job')).toMatchObject({ code: 5, stderr: expect.stringContaining('does not answer') });
  await server.kill();
  await agent.order({ busy: false, say: '[DONE] job at last' });
  await world.reaches('a/job', 'done');
  await world.ok('prune', '--older-than', '0s');
  await server.start();
  await again();
  expect(await waiting).toMatchObject({ state: 'done', text: 'at last' });
});

test('an id is taken once, also after its host has forgotten it', async ({ world, net }) => {
  const { agent } = await joined({ world, net });
  await Promise.all([1, 2, 3, 4].map(() => net.ok('enqueue', 'a', 'Work', '--id', 'once', '--wait')));
  await until(async () => (await world.json('prune', '--older-than', '0s')).removed.includes('once'));
  expect(await net.ok('enqueue', 'a', 'Work', '--id', 'once', '--wait')).toBe('finished');
  await net.complete('a', 'Work', { id: 'then' });
  expect(tasksOf(agent)).toEqual(['once', 'then']);
});

test('a pool spans hosts, and a host pulls a task only when it has a free member', async ({ world, other, net }) => {
  await net.server();
  const member = (machine, name) => machine.agent(name, { reply: null, flags: ['--pool', 'pool'] });
  const [one, two] = await Promise.all([member(world, 'one'), member(other, 'two')]);
  await Promise.all([world, other].map((machine) => machine.watch().then(() => net.bridge(machine))));
  for (const id of ['t1', 't2']) await net.enqueue('pool', 'Work', { id });
  await Promise.all(['t1', 't2'].map((id) => net.reaches(id, 'delivered')));
  for (const priority of ['low', 'normal', 'high']) await net.enqueue('pool', 'Work', { id: priority, priority });
  await net.held('low', /free member/);
  // A host's last word can be from before it delivered its task.
  await expect
    .poll(async () => (await net.json('status')).pools, { timeout: 20_000 })
    .toMatchObject([{ name: 'pool', queued: 3, members: expect.arrayContaining(['one', 'two']) }]);
  for (const machine of [world, other]) expect(await machine.json('list')).toHaveLength(1);

  await two.order({ busy: false, reply: '[DONE] {id} ok', say: '[DONE] {id} ok' });
  expect(await net.json('wait', 'low')).toMatchObject({ state: 'done', member: 'two' });
  expect([tasksOf(one).length, ...tasksOf(two).slice(1)]).toEqual([1, 'high', 'normal', 'low']);
});

test('a name that another host has is refused, until that host gives it up or is gone', async ({
  world,
  other,
  net,
}) => {
  const { agent, bridge } = await joined({ world, net });
  const rival = await other.agent('a');
  await other.watch();
  const second = await net.bridge(other, ['--name', 'laptop', '--take-over', 'a']);
  expect(second.output.stderr).toContain('the name a is refused to laptop, as desk has it');
  expect((await net.json('status')).problems).toEqual([expect.stringContaining('the name a is refused')]);
  await net.complete('a', 'Work', { id: 'first' });

  await Promise.all([bridge.kill(), second.kill()]);
  await net.bridge(other, ['--name', 'laptop', '--take-over', 'a']);
  await net.complete('a', 'Work', { id: 'second' });
  expect([tasksOf(agent), tasksOf(rival)]).toEqual([['first'], ['second']]);
  await other.ok('worker', 'remove', 'a');
  await until(async () => (await net.run('poll', 'a')).code === 2);
});

test('a shell runs no remote mail unless it is named, by any way round', async ({ world, net }) => {
  await net.server();
  const agent = await world.agent('a', { busy: true, flags: ['--pool', 'mixed'] });
  const pane = await world.shell('sh');
  await world.bind('sh', pane, '--agent', 'shell', '--pool', 'mixed');
  await world.watchWarm();
  await net.bridge(world);
  const script = `touch ${join(world.folder, 'ran')}`;
  expect(await net.run('enqueue', 'sh', script)).toMatchObject({ code: 2 });
  await net.enqueue('mixed', script, { id: 'pooled' });
  await agent.order({ busy: false });
  expect(await net.json('wait', 'pooled')).toMatchObject({ member: 'a' });
  expect(await net.run('enqueue', 'a', '!ls', '--raw', '--wait')).toMatchObject({ code: 4 });

  await agent.order({ busy: true });
  const retried = await world.ok('retry', 'pooled');
  await agent.order({ busy: false });
  expect(await world.json('wait', retried)).toMatchObject({ member: 'a' });
  await agent.order({ busy: true });
  await net.enqueue('a', script, { id: 'rebound' });
  await world.reaches('a/rebound', 'queued');
  await world.shell('a');
  expect((await net.reaches('rebound', 'rejected')).reason).toContain('was not exposed');
  expect(existsSync(join(world.folder, 'ran'))).toBe(false);
});

test("a sender can neither read nor cancel a host's own mail", async ({ world, net }) => {
  await joined({ world, net });
  await world.complete('sh', 'echo private', { id: 'own' });
  await world.ok('enqueue', 'a', 'Later', '--id', 'keyed', '--replace', 'key', '--at', '+1h');
  const outcome = await net.run('enqueue', 'sh', 'echo private', '--id', 'own', '--wait');
  expect(outcome).toMatchObject({ code: 4, stdout: '', stderr: expect.stringContaining('belongs to other mail') });
  await net.ok('enqueue', 'a', 'Now', '--replace', 'key', '--wait');
  expect((await net.run('cancel', 'keyed')).code).toBe(2);
  expect(world.stateOf('a/keyed')).toBe('queued');
});

test('mail is not acknowledged while its host cannot store it', async ({ world, net }) => {
  const { agent, bridge, again } = await joined({ world, net });
  await bridge.kill();
  await net.enqueue('a', 'Work', { id: 'job' });
  const dying = world.start(['bridge', '--server', net.env.SWARMQ_SERVER], { node: ['--import', DIES_AT_LINK] });
  expect((await dying.done).signal).toBe('SIGKILL');
  expect(world.read('store/open/job')).toBeUndefined();
  await again();
  expect(await net.ok('wait', 'job')).toBe('finished');
  expect(tasksOf(agent)).toEqual(['job']);
});

test("after follows a retry on the host, and status shows no doubt of the host's own", async ({ world, net }) => {
  const { agent } = await joined({ world, net }, { reply: 'Private words' });
  await world.run('enqueue', 'a', 'Work', '--id', 'own', '--wait');
  await net.run('enqueue', 'a', 'Work', '--id', 'first', '--wait');
  await net.ok('enqueue', 'sh', 'echo then', '--id', 'second', '--after', 'first');
  await until(async () => (await net.json('status')).inDoubt.map(({ id }) => id).join() === 'first');
  await agent.order({ reply: '[DONE] {id} ok' });
  await world.ok('retry', 'first');
  expect(await net.ok('wait', 'second')).toBe('then');
});

test('a result that the server will not store still ends its task', async ({ world, net }) => {
  const [{ url }] = await Promise.all([net.server(), world.shell('sh')]);
  await world.watchWarm();
  await net.bridge(world, ['--expose-shell', 'sh']);
  const admin = await connect({ servers: url });
  await (await jetstreamManager(admin)).streams.update('OBJ_swarmq_default_results', { max_bytes: 200_000 });
  await admin.close();
  expect(await net.ok('enqueue', 'sh', 'seq 100000', '--id', 'big', '--wait')).toContain('`swarmq show big`');
});

const DIES_AT_LINK = `data:text/javascript,${encodeURIComponent(`
  import fs from 'node:fs';
  const { linkSync } = fs;
  fs.linkSync = (from, to) => (to.includes('/store/open/') ? process.kill(process.pid, 'SIGKILL') : linkSync(from, to));
`)}`;
