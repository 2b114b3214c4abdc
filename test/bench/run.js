// Times a dropped file to Enter, turn about with the three tmux calls that a script would make.
import { execFileSync } from 'node:child_process';
import { renameSync, watch, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { cpus } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI } from '../support/project.js';
import { program, World } from '../support/world.js';

const TRIALS = 300;
const WARM_UP = 30;
/** Lets each trial start from rest. */
const PAUSE_MS = 25;

const world = new World();
try {
  await world.ok('init');
  const [ours, theirs] = [await openReader('ours'), await openReader('theirs')];
  await world.bind('w', ours.pane, '--prompt', '^> ');
  await world.watch();
  const bare = bareRecipe(theirs.pane);

  const times = { swarmq: [], 'bare recipe': [] };
  for (let trial = -WARM_UP; trial < TRIALS; trial++) {
    const pair = [await timeDrop(world.path('inbox/w'), ours, trial), await timeDrop(bare.inbox, theirs, trial)];
    if (trial >= 0) for (const [index, list] of Object.values(times).entries()) list.push(pair[index]);
  }
  bare.close();
  report(times);
  reportHook();
} finally {
  await world.close();
}

/** A raw-mode program in a pane, which tells the time of each Enter by the system's monotonic clock. */
async function openReader(name) {
  const socket = join(world.folder, `${name}.sock`);
  const server = createServer().listen(socket);
  const pane = world.open([process.execPath, program('reader'), socket]);
  const connection = await new Promise((resolve) => server.once('connection', resolve));
  server.close();
  const lines = createInterface({ input: connection })[Symbol.asyncIterator]();
  return { pane, nextEnter: async () => BigInt((await lines.next()).value) };
}

function bareRecipe(pane) {
  const inbox = join(world.folder, 'bare');
  world.write(join(inbox, '.keep'), '');
  const tmux = (...args) => execFileSync('tmux', ['-S', world.socket, ...args], { env: world.env });
  const watcher = watch(inbox, (_, file) => {
    tmux('load-buffer', '-b', 'bare', join(inbox, file));
    tmux('paste-buffer', '-d', '-p', '-b', 'bare', '-t', pane);
    tmux('send-keys', '-t', pane, 'Enter');
  });
  return { inbox, close: () => watcher.close() };
}

async function timeDrop(inbox, reader, trial) {
  const staged = join(world.folder, 'staged');
  writeFileSync(staged, `Review commit ${trial}`);
  await sleep(PAUSE_MS);
  const start = process.hrtime.bigint();
  renameSync(staged, join(inbox, `job${trial}.md`));
  return Number((await reader.nextEnter()) - start) / 1e6;
}

function report(times) {
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}, ${world.tmux('-V')}`);
  console.log(`Drop to Enter, ${TRIALS} trials each, turn about\n${''.padEnd(12)} median ms    99th ms`);
  for (const [name, list] of Object.entries(times)) {
    console.log(name.padEnd(12), ...[0.5, 0.99].map((share) => at(list, share).toFixed(2).padStart(9)));
  }
  const ratio = at(times.swarmq, 0.5) / at(times['bare recipe'], 0.5);
  console.log(`${'ratio'.padEnd(12)} ${ratio.toFixed(2).padStart(9)}`);
  process.exitCode = ratio < 1 ? 0 : 1;
}

/** The hook runs at every turn of an agent. This is its longest path: a task's prompt is accepted. */
function reportHook() {
  const run = (args, input) => {
    const start = performance.now();
    execFileSync(process.execPath, args, { env: world.env, cwd: world.folder, input, stdio: 'pipe' });
    return performance.now() - start;
  };
  run([CLI, 'worker', 'pause', 'w']);
  run([CLI, 'enqueue', 'w', 'Held', '--id', 'held']);
  const prompt = `(From x at 1Z via swarmq. swarmq report --root ${world.root} held done - and stop.)`;
  const payload = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 's', prompt });
  const pairs = Array.from({ length: 40 }, () => [
    run([join(dirname(CLI), 'swarmq-hook.js')], payload),
    run(['-e', '']),
  ]);
  if (!world.read('store/hooks/held')) throw new Error('The hook recorded nothing.');
  const [hook, bare] = [0, 1].map((side) =>
    at(
      pairs.map((pair) => pair[side]),
      0.5,
    ),
  );
  console.log(`Hook ${hook.toFixed(1)} ms, bare Node start ${bare.toFixed(1)} ms, ratio ${(hook / bare).toFixed(2)}`);
  if (hook > 2 * bare) process.exitCode = 1;
}

function at(list, share) {
  return list.toSorted((a, b) => a - b)[Math.ceil(list.length * share) - 1];
}
