import type { Command } from 'commander';
import { initQueue } from '../../src/store/init.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { printJson, say } from '../output.ts';

export const define = (program: Command): Command =>
  program
    .command('init')
    .description('make a queue')
    .argument('[dir]', 'the folder of the queue itself (default: ./queue)')
    .option('--group <name>', "let a group's users enqueue, wait and poll, and no more")
    .option('--no-group', 'make a shared queue private again')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq init', 'swarmq init /srv/queue --group ci'))
    .action((dir: string | undefined, { json, group }: JsonFlag & { group?: string | false }, command: Command) => {
      const result = initQueue(dir ?? rootOf(command) ?? (process.env.SWARMQ_ROOT || 'queue'), group);
      if (json) printJson(result);
      else if (result.created) say(`Made a queue at ${result.root}. Next: swarmq worker add NAME --pane PANE`);
      else say(`${result.root} is a queue already.`);
      if (!json && result.group !== null) say(`It is shared with the group ${group || result.group}.`);
      for (const warning of result.warnings) say(`swarmq: ${warning}`);
    });
