import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

const stateOf = async (world) => (await world.status()).workers[0].state;

const becomes = (world, state) =>
  until(
    async () => (await stateOf(world)) === state,
    async () => `${state}: ${await world.ok('status')}\n${world.screens()}`,
  );

describe.for(['bash', 'zsh'])('%s', (shell) => {
  test('each task ends rightly, and the next one runs', async ({ world }) => {
    await world.shell('sh', { shell });
    await world.watchWarm();
    const run = (script) => world.run('enqueue', 'sh', script, '--wait');
    expect(await run('if then fi (')).toMatchObject({ code: 1, stdout: expect.stringMatching(/(syntax|parse) error/) });
    expect(await run('echo bye; exit 3')).toMatchObject({
      code: 1,
      stdout: 'bye\n',
      stderr: expect.stringContaining('exit status 3'),
    });
    const lines = Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join('');
    expect(await run('seq 5000')).toMatchObject({ code: 0, stdout: lines });
    expect(await run('cd /; export LEAK=1; cat; exit')).toMatchObject({ code: 0, stdout: '' });
    expect(await run('sleep 20 &\necho "[ERROR] é$LEAK" >&2\npwd')).toMatchObject({
      code: 0,
      stdout: `[ERROR] é\n${world.folder}\n`,
    });
    expect((await run(`echo $${shell.toUpperCase()}_VERSION`)).stdout).toMatch(/^\d/);
  });

  test.for([
    ['a draft', ['echo hi'], /echo hi/],
    ['a draft that ends like the prompt', ['echo $ '], /echo \$/],
    ['a draft with the cursor at its start', ['echo hi', 'C-a'], /echo hi/],
    ['an open quote', ['echo "hi', 'Enter'], /^(dquote)?>$/m],
    ['a continuation line', ['PS2="... > "', 'Enter', 'echo \\', 'Enter'], /^\.\.\. >$/m],
    ['a question', [shell === 'zsh' ? 'vared -cp "Sure? > " x' : 'read -ep "Sure? > "', 'Enter'], /^Sure\? >$/m],
    ['a running command', ['echo $(sleep 99)', 'Enter'], /sleep/],
    ['a password prompt', ['printf "$ "; read -s secret', 'Enter'], /secret\n\$$/],
  ])('%s holds the mail', async ([, keys, shown], { world }) => {
    const pane = await world.shell('sh', { shell });
    world.keys(pane, ...keys);
    await world.shows(pane, shown);
    await world.watchWarm();
    world.drop('sh', 'job', 'echo ran');
    await world.held('sh/job', /^sh is/);
    expect(world.screen(pane)).not.toContain('jobs');
    world.keys(pane, 'C-c');
    expect(await world.reaches('sh/job', 'done')).toBe('ran\n');
  });
});

test.for([
  ['bash', 'plain words ', []],
  ['bash', '', []],
  ['bash', '\\u > \\w > ', []],
  ['bash', '✔ ☁ ⚠️ ▶ ', ['LC_ALL=C.UTF-8']],
  ['bash', '\\u@\\h\\n\\[\\e[32m\\]\\t \\w\\[\\e[0m\\] ', []],
  ['bash', '\\W go', []],
  ['zsh', '%F{blue}%~%f ', ['RPS1=%* [%?]']],
])(
  '%s is idle at the prompt %j, also in another folder, and not with a draft',
  async ([shell, prompt, env], { world }) => {
    const pane = await world.shell('sh', { shell, prompt, env });
    await world.watchWarm();
    mkdirSync(join(world.folder, 'deeper'));
    await world.complete('sh', 'cd deeper', { kind: 'raw' });
    expect(await world.complete('sh', 'echo ran')).toBe('ran\n');
    await becomes(world, 'idle');
    world.keys(pane, 'ls ');
    await until(async () => ['draft', 'unknown'].includes(await stateOf(world)));
  },
);

test('a prompt whose branch changes is still known, and a draft at it is still a draft', async ({ world }) => {
  const pane = await world.shell('sh', { prompt: '➜ repo git:($BRANCH) ', env: ['BRANCH=main', 'LC_ALL=C.UTF-8'] });
  await world.watchWarm();
  await world.complete('sh', 'BRANCH=fix/login', { kind: 'raw' });
  expect(await world.ok('enqueue', 'sh', 'printf ran', '--wait', '--timeout', '20s')).toBe('ran');
  await becomes(world, 'idle');
  world.keys(pane, 'echo precious > ');
  await becomes(world, 'draft');
});

test('a script that kills its process group, or writes after its end, leaves the shell fit for the next', async ({
  world,
}) => {
  await world.shell('sh');
  await world.watchWarm();
  expect((await world.run('enqueue', 'sh', 'trap "kill 0" EXIT; sleep 9 & echo fine', '--wait')).stdout).toBe('fine\n');
  await world.complete('sh', '(until [ -e go ]; do sleep 0.05; done; echo late; touch wrote) &');
  world.write(join(world.folder, 'go'), '');
  await until(() => world.read('../wrote') === '');
  expect(await world.ok('enqueue', 'sh', 'echo next', '--wait', '--timeout', '20s')).toBe('next');
});

test('a draft that is there when the worker is added is not taken for the prompt', async ({ world }) => {
  const pane = world.open(['env', 'PS1=me$ ', 'bash', '--norc']);
  await world.shows(pane, /me\$/);
  world.keys(pane, 'rm -rf ');
  await world.shows(pane, /rm -rf/);
  await world.bind('sh', pane, '--agent', 'shell');
  expect(await stateOf(world)).toBe('draft');
  world.keys(pane, 'C-u');
  await becomes(world, 'idle');
});

test('a task that is interrupted by hand is an error, with its output so far', async ({ world }) => {
  const pane = await world.shell('sh');
  await world.watchWarm();
  world.drop('sh', 'job', 'echo started; sleep 99');
  await world.shows(pane, /^started/m);
  world.keys(pane, 'C-c');
  expect(await world.reaches('sh/job', 'error')).toBe('started\n');
});

test('a note to a shell is rejected', async ({ world }) => {
  await world.shell('sh');
  await world.watchWarm();
  const { code, stderr } = await world.run('enqueue', 'sh', 'touch ran', '--kind', 'note', '--wait');
  expect([code, stderr]).toEqual([4, expect.stringContaining('only tasks and raw mail')]);
});

describe('in a queue whose path means something to a shell', () => {
  test.override({ root: "it's a $(café) #{x}!" });

  test('a task runs', async ({ world }) => {
    await world.shell('sh', { width: 40 });
    await world.watchWarm();
    expect(await world.ok('enqueue', 'sh', 'echo ran', '--wait')).toBe('ran');
  });
});
