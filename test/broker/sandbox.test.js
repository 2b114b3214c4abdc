import { spawnSync } from 'node:child_process';
import { expect } from 'vitest';
import { CLI } from '../support/project.js';
import { test } from '../support/test.js';

const UNSHARE = ['--map-root-user', '--mount', '--pid', '--fork', '--mount-proc'];
const READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"';

/** Runs swarmq where the queue cannot be written, and no other process can be seen. */
const sandboxed = (world, ...args) =>
  spawnSync('unshare', [...UNSHARE, 'sh', '-c', READ_ONLY, world.root, process.execPath, CLI, ...args], {
    cwd: world.folder,
    env: world.env,
    encoding: 'utf8',
  });

test('in a sandbox, report names the cause, status sees the watcher, and the screen still ends the task', async ({
  world,
  skip,
}) => {
  if (spawnSync('unshare', [...UNSHARE, 'true']).status !== 0) skip('it needs namespaces');
  const agent = await world.agent('w', { reply: null });
  await world.watch();
  await world.enqueue('w', 'Work', { id: 'job' });
  await world.reaches('w/job', 'delivered');

  expect(sandboxed(world, 'report', 'job', 'done', 'Lost')).toMatchObject({
    status: 125,
    stderr: expect.stringMatching(/no permission to write there; a sandbox/),
  });
  expect(JSON.parse(sandboxed(world, 'status', '--json').stdout).watcher.running).toBe(true);
  await agent.order({ say: '[DONE] job On screen', busy: false });
  expect(await world.reaches('w/job', 'done')).toBe('On screen\n');
});
