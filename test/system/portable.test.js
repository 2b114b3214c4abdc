// swarmq as it runs on a Mac, whose sandboxes refuse ps and whose hostname changes with the network.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { teamLayoutOf } from '../../src/store/teams/layout.ts';
import { PORTABLE } from '../support/system.js';
import { standIn, untilWorker, up } from '../support/team.js';
import { test as anywhere } from '../support/test.js';
import { until } from '../support/until.js';
import { isAlive, program, SHELLS } from '../support/world.js';

const test = anywhere.extend({
  mac: async ({ world }, use) => {
    Object.assign(world.env, PORTABLE, { PORTABLE_HOSTNAME: 'home' });
    await use({ run: (env, ...args) => world.start(args, { env }).done, watcher: () => recordOf(world) });
  },
});

const SANDBOXES = { ps: { PORTABLE_DENIED: 'ps' }, 'ps and sysctl': { PORTABLE_DENIED: 'ps,sysctl' } };
const MOVED = { PORTABLE_HOSTNAME: 'cafe' };

const recordOf = (world) => JSON.parse(world.read('store/watchers/1'));

/** Puts a script in place of a program for the commands that start from now on. `$real` is that program. */
function shim(world, name, code) {
  const path = join(world.folder, 'bin', name);
  const real = execFileSync('which', [name], { encoding: 'utf8' }).trim();
  world.write(path, `#!/bin/sh\nreal='${real}'\n${code}\n`);
  chmodSync(path, 0o755);
  world.env.PATH = `${join(world.folder, 'bin')}:${process.env.PATH}`;
}

test.for(Object.keys(SANDBOXES))(
  'with %s refused, status, send and stop see the watcher',
  async (name, { world, mac }) => {
    const agent = await world.agent('w');
    const watcher = await world.watch();
    const { watcher: seen, workers } = JSON.parse((await mac.run(SANDBOXES[name], 'status', '--json')).stdout);
    expect([seen.running, workers[0].state]).toEqual([true, 'unknown']);
    expect(await mac.run(SANDBOXES[name], 'send', 'w', 'Hello')).toMatchObject({ code: 0 });
    expect(agent.submitted().join()).toContain('Hello');
    expect(watcher.child.exitCode).toBe(null);
    expect((await mac.run(SANDBOXES[name], 'stop')).stdout).not.toContain('No watcher');
    expect((await watcher.done).code).toBe(0);
  },
);

test.for([['a new hostname', MOVED], ...Object.entries(SANDBOXES).map(([name, env]) => [`${name} refused`, env])])(
  'after a sleep, a send with %s leaves the watcher its place',
  async ([, env], { world, mac }) => {
    const agent = await world.agent('w');
    const { child } = await world.watch();
    child.kill('SIGSTOP');
    const past = new Date(Date.now() - 60_000);
    utimesSync(world.path('store/watchers', `${mac.watcher().lock}.lock`), past, past);
    const sending = mac.run(env, 'send', 'w', 'Hello');
    await until(() => world.list().length > 0);
    // Taking the place would be a matter of milliseconds.
    await sleep(1000);
    expect([world.read('store/watchers/2'), agent.input()]).toEqual([undefined, '']);
    await world.end();
    await sending;
  },
);

test('a killed watcher is followed at once under a new hostname', async ({ world, mac }) => {
  const { child, done } = await world.watch();
  child.kill('SIGKILL');
  await done;
  expect(JSON.parse((await mac.run(MOVED, 'status', '--json')).stdout).watcher.running).toBe(false);
  await world.watch({ env: MOVED });
});

test("release 0.1.0's record of a watcher, which has the hostname, is understood", async ({ world, mac }) => {
  const { child, done } = await world.watch();
  world.write(world.path('store/watchers/1'), JSON.stringify({ ...mac.watcher(), pidSpace: 'home' }));
  const isRunning = async (env) => JSON.parse((await mac.run(env, 'status', '--json')).stdout).watcher.running;
  expect([await isRunning({}), await isRunning(MOVED)]).toEqual([true, true]);
  child.kill('SIGKILL');
  await done;
  expect(await isRunning({})).toBe(false);
});

test('a ps that ends halfway through its answer loses no worker and no task', async ({ world, mac: _ }) => {
  const agent = await world.agent('w', { reply: null });
  shim(
    world,
    'ps',
    `[ -s '${world.path('cut')}' ] || exec "$real" "$@"; echo >>'${world.path('cuts')}'; echo 1; exit 1`,
  );
  await world.watch();
  await world.enqueue('w', 'Work', { id: 'job' });
  await world.reaches('w/job', 'delivered');
  world.write(world.path('cut'), 'yes');
  await until(() => world.read('cuts')?.length >= 3);
  expect((await world.json('status')).workers[0].state).toBe('unknown');
  world.write(world.path('cut'), '');
  await agent.order({ say: '[DONE] job Still here', busy: false });
  expect(await world.reaches('w/job', 'done')).toBe('Still here\n');
  expect(world.read('store/events.jsonl')).not.toContain('"lost"');
});

test('an idle agent that has exited is lost, though its parent has not reaped it', async ({ world, mac: _ }) => {
  const agent = world.fake('w', {});
  // tmux sends SIGCONT to a pane's first process when that stops, so the shell that is stopped runs inside another.
  const parent = [...SHELLS.bash, '-mc', 'echo $$ >parent; "$@"; :', 'parent'];
  const pane = world.open(['sh', '-c', '"$@"; :', 'sh', ...parent, ...agent.command]);
  await until(agent.isReady);
  await world.enlist('w', { pane, ...agent }, { agent: 'claude' });
  await world.watch();
  await world.complete('w', 'Work');
  process.kill(Number(world.read('../parent')), 'SIGSTOP');
  world.keys(pane, 'C-d');
  // Under a minute, so that the watcher's periodic read of idle panes cannot make this pass.
  await expect.poll(() => world.read('store/events.jsonl'), { timeout: 40_000 }).toContain('"lost"');
});

test('an agent under a path with spaces is detected', async ({ world, mac: _ }) => {
  const [agent, script] = [world.fake('w', {}), join(world.folder, 'Application Support/my  tools/claude')];
  world.write(script, `require(${JSON.stringify(program('agent.cjs'))});`);
  const pane = world.open([process.execPath, script, ...agent.command.slice(2)]);
  await until(agent.isReady);
  await world.bind('w', pane);
  expect((await world.json('status')).workers[0]).toMatchObject({ agent: 'claude', state: 'idle' });
});

test.for([
  ['draws all the time', { flicker: { input: 'x' } }],
  ['stands still', {}],
])(
  'a working pane that %s costs five processes a second at most, and none that blocks',
  async ([, how], { world, mac: _ }) => {
    const log = world.path('started');
    const agent = await world.agent('w', { reply: null });
    shim(world, 'stty', `echo stty >>'${log}'; exec "$real" "$@"`);
    await world.watch({ env: { PORTABLE_LOG: log } });
    await world.enqueue('w', 'Work', { id: 'job' });
    await world.reaches('w/job', 'delivered');
    await agent.order(how);
    // Just after a delivery, it looks more often.
    await sleep(1000);
    const [before, start] = [readFileSync(log, 'utf8').length, performance.now()];
    await sleep(6000);
    const started = readFileSync(log, 'utf8').slice(before).trim().split('\n');
    expect(started.filter((line) => /^blocking| -A/.test(line))).toEqual([]);
    expect(started.length / ((performance.now() - start) / 1000), started.join('\n')).toBeLessThanOrEqual(5);
    expect(started.join()).toContain('tmux');
  },
);

test('no key goes to the shell that a working agent has just left behind', async ({ world, mac: _ }) => {
  const agent = world.fake('w', { reply: null });
  const typed = world.path('typed');
  // The wrapper stays, and the box and the cursor are left as they were.
  const wrapper = `"$@"; stty raw -echo; echo >'${world.path('left')}'; cat >'${typed}'`;
  const script = join(world.folder, 'claude');
  const leaves = `process.stdin.resume(); setInterval(() => require('fs').existsSync('${world.path('go')}') && process.exit(), 5);`;
  world.write(script, `require(${JSON.stringify(program('agent.cjs'))}); ${leaves}`);
  const pane = world.open([
    ...SHELLS.bash,
    '-c',
    wrapper,
    'wrapper',
    process.execPath,
    script,
    ...agent.command.slice(2),
  ]);
  await until(agent.isReady);
  await world.bind('w', pane);
  await world.watch();
  await world.enqueue('w', 'Work', { id: 'job' });
  await world.reaches('w/job', 'delivered');
  await agent.order({ say: '[DONE] job Over', busy: false });
  await world.reaches('w/job', 'done');
  world.write(world.path('go'), '');
  await until(() => world.read('left'));
  await world.enqueue('w', 'More', { id: 'next' });
  await world.held('w/next', /has left its pane/);
  expect(world.read('typed')).toBe('');
});

test("a team's leftovers are killed after a change of hostname", async ({ world, mac: _ }) => {
  const agent = standIn(world, 'a');
  const run = ['sh', '-c', `nohup sleep 60 >/dev/null 2>&1 & echo $! >>'${world.path('left')}'; exec "$@"`, 'sh'];
  await up(world, { workers: { a: { ...agent.worker, run: [...run, ...agent.worker.run] } } });
  await world.stop();
  const leftover = Number(world.read('left'));
  agent.kill();
  await world.watch({ env: MOVED });
  await untilWorker(world, 'a', ({ restarts }) => restarts === 1);
  await until(() => !isAlive(leftover));
  await world.ok('down');
});

test('with ps refused, a process that has the number of a lost worker is not killed', async ({ world, mac }) => {
  await up(world, { workers: { a: standIn(world, 'a').worker } });
  await world.stop();
  const other = world.open(['sleep', '60']);
  const pid = Number(world.tmux('display-message', '-p', '-t', other, '#{pane_pid}'));
  const file = join(world.folder, '.local/state/swarmq/teams', teamLayoutOf(world).key, 'runs/a');
  const run = JSON.parse(readFileSync(file, 'utf8'));
  world.write(file, JSON.stringify({ ...run, process: { ...run.process, pid, started: 'long ago' } }));
  expect((await mac.run(SANDBOXES.ps, 'down')).code).toBe(0);
  expect(isAlive(pid)).toBe(true);
});
