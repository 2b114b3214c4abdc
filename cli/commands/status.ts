import type { Command } from 'commander';
import { loadQueue } from '../../src/broker/queue.ts';
import { readStatus, type Status } from '../../src/broker/status.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { print, printJson } from '../output.ts';
import { age, excerpt, printTable } from '../table.ts';

const DOUBTS_SHOWN = 5;

export const define = (program: Command): Command =>
  program
    .command('status')
    .description('show the watcher, the workers, and why mail is held')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq status'))
    .action(async ({ json }: JsonFlag, command: Command) => {
      const status = await readStatus(loadQueue(rootOf(command)));
      if (json) printJson(status);
      else printStatus(status);
    });

function printStatus({ root, watcher, workers, unregistered, inDoubt, problems }: Status): void {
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

  const notes = [
    ...workers.flatMap(({ name, task }) => (task?.state === 'help' ? `${name} asks: ${excerpt(task.text, 200)}` : [])),
    ...workers.flatMap(({ name, next, state, reason, paused }) => {
      if (next) return `${name}/${next.id} is held: ${next.reason}`;
      if (paused) return `${name} is paused; run \`swarmq worker resume ${name}\``;
      return state === 'idle' || state === 'busy' ? [] : `${name}: ${reason}`;
    }),
    ...unregistered.map(({ queued, reason }) => `${queued} waiting: ${reason}`),
    ...inDoubt.slice(-DOUBTS_SHOWN).map(({ worker, id, state, reason }) => `${worker}/${id} is ${state}: ${reason}`),
    ...(inDoubt.length > DOUBTS_SHOWN
      ? [`${inDoubt.length - DOUBTS_SHOWN} more are unreported or uncertain; see \`swarmq list\``]
      : []),
    ...problems,
  ];
  if (notes.length > 0) print(`\n${notes.join('\n')}`);
}
