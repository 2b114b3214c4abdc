import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CLI } from '../support/project.js';
import { test } from '../support/test.js';
import { until } from '../support/until.js';
import { SHELLS } from '../support/world.js';

/** What is typed, and the line after Tab. */
const LINES = [
  ['enq', 'enqueue'],
  ['worker rem', 'worker remove'],
  ['status --li', 'status --line'],
  ['list --state=unr', 'list --state=unreported'],
  ['report job-1 do', 'report job-1 done'],
  ['enqueue --priority high rev', 'enqueue --priority high reviewer'],
  ['worker pause --root ~/other\\ queue re', 'worker pause --root ~/other\\ queue remote'],
  ['--root "other queue" peek re', '--root "other queue" peek remote'],
  ['send reviewer --file not', 'send reviewer --file notes.md'],
];

function prepare(world) {
  const config = (name) =>
    JSON.stringify({
      version: 1,
      workers: { [name]: { agent: 'shell', pane: '%9', socket: 's', program: 'bash', pools: ['crew'] } },
    });
  world.write(world.path('swarmq.yaml'), config('reviewer'));
  world.write(join(world.folder, 'other queue/swarmq.yaml'), config('remote'));
  world.write(join(world.folder, 'notes.md'), '');
  world.write(join(world.folder, 'bin/swarmq'), `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`);
  fs.chmodSync(join(world.folder, 'bin/swarmq'), 0o755);
}

test.for(['bash', 'zsh'])(
  'Tab in %s completes commands, flags, choices, workers and files',
  async (shell, { world }) => {
    prepare(world);
    const pane = world.open(['env', 'PS1=$ ', `PATH=${world.folder}/bin:${process.env.PATH}`, ...SHELLS[shell]]);
    await world.shows(pane, /^\$/);
    world.keys(pane, `eval "$(swarmq completion ${shell})"; PS1='> '`, 'Enter');
    const lastLine = () => world.screen(pane).split('\n').at(-1);
    const reads = (line) =>
      until(
        () => lastLine() === line,
        () => `${line} in:\n${world.screen(pane)}`,
      );
    for (const [typed, completed] of LINES) {
      await reads('>');
      world.keys(pane, '-l', `swarmq ${typed}\t`);
      await reads(`> swarmq ${completed}`);
      world.keys(pane, 'C-u');
    }
  },
);

test('completion offers only what fits the place, and commands with no queue', async ({ world }) => {
  prepare(world);
  await world.enqueue('reviewer', 'Hi', { id: 'job' });
  const offers = async (line) => {
    const { stdout } = await world.start(['completion', 'bash', '--answer'], { input: `swarmq ${line}` }).done;
    return stdout.match(/(?<=\n)[^:\n]+/g) ?? [];
  };
  const cases = {
    'poll ': ['job', 'reviewer', 'crew'],
    'cancel job ': ['job'],
    'enqueue reviewer ': [],
    'enqueue --all ': [],
    'enqueue --id ': [],
    'enqueue --al': ['--all'],
    'enqueue crew --after ': ['job'],
    'help doc': ['doctor'],
    '--root nowhere doc': ['doctor'],
    '--root nowhere peek ': [],
  };
  const found = await Promise.all(Object.keys(cases).map(async (line) => [line, await offers(line)]));
  expect(Object.fromEntries(found)).toEqual(cases);
});
