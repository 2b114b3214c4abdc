import type { Command } from 'commander';
import { initQueue } from '../../src/store/init.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { printJson, say } from '../output.ts';

export const define = (program: Command): Command =>
  program
    .command('init')
    .description('make a queue')
    .argument('[dir]', 'the folder of the queue itself (default: ./queue)')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq init'))
    .action((dir: string | undefined, { json }: JsonFlag, command: Command) => {
      const result = initQueue(dir ?? rootOf(command) ?? (process.env.SWARMQ_ROOT || 'queue'));
      if (json) printJson(result);
      else if (result.created) say(`Made a queue at ${result.root}. Next: swarmq worker add NAME --pane PANE`);
      else say(`${result.root} is a queue already.`);
    });
