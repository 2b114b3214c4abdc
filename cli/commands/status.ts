import type { Command } from 'commander';
import { loadQueue } from '../../src/broker/queue.ts';
import { readStatus, type Status } from '../../src/broker/status.ts';
import { EXIT } from '../../src/message/errors.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { print, printJson } from '../output.ts';
import { age, excerpt, printTable } from '../table.ts';

const CONCERNS_SHOWN = 20;

export const define = (program: Command): Command =>
  program
    .command('status')
    .description('show the watcher, the workers, and why mail is held')
    .option('--check', 'exit 1 when something needs a person')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq status'))
    .action(async ({ json, check }: JsonFlag & { check?: boolean }, command: Command) => {
      const status = await readStatus(loadQueue(rootOf(command)));
      if (json) printJson(status);
      else printStatus(status);
      if (check && status.attention.length > 0) process.exitCode = EXIT.failed;
    });

function printStatus({ root, watcher, workers, attention }: Status): void {
  const running = watcher.since
    ? `running for ${age(watcher.since)} (pid ${watcher.pid})`
    : 'not running; start it with `swarmq watch --detach`';
  print(`Queue    ${root}\nWatcher  ${running}\n\n`);
  if (workers.length === 0) print('No workers yet. Add one with `swarmq worker add NAME --pane PANE`.');
  printTable(
    ['WORKER', 'AGENT', 'PANE', 'STATE', 'QUEUED', 'TASK'],
    workers.map(({ name, agent, pane, state, queued, task }) => [
      ...[name, agent, pane, state, queued],
      task ? `${task.id} ${task.state} ${age(task.updated)}` : '',
    ]),
  );

  const notes = workers.flatMap(({ name, next, state, reason, paused }) => {
    if (next) return `${name}/${next.id} is held: ${next.reason}`;
    if (paused) return `${name} is paused; run \`swarmq worker resume ${name}\``;
    return state === 'idle' || state === 'busy' || attention.some(({ worker }) => worker === name)
      ? []
      : `${name}: ${reason}`;
  });
  if (notes.length > 0) print(`\n${notes.join('\n')}`);
  if (attention.length > 0) print('\nNeeds a person');
  for (const { text, command } of attention.slice(0, CONCERNS_SHOWN))
    print(`  ${excerpt(text, 300)}\n    $ ${command}`);
  if (attention.length > CONCERNS_SHOWN)
    print(`  ${attention.length - CONCERNS_SHOWN} more; see \`swarmq status --json\``);
}
