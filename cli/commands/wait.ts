import type { Command } from 'commander';
import { visitQueue } from '../../src/broker/queue.ts';
import { example, JSON_FLAG, rootOf } from '../command.ts';
import { addWaitFlags, readWaitFlags, type WaitFlags, waitAndPrint } from '../waiting.ts';

export const define = (program: Command): Command =>
  addWaitFlags(program.command('wait'))
    .description('block until messages end, and print the result')
    .argument('<id...>', 'ids, or WORKER/NAME for a dropped file')
    .option('--any', 'return when the first has ended')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq wait reviewer/review --timeout 30m'))
    .action(async (refs: string[], flags: WaitFlags, command: Command) => {
      const queue = visitQueue(rootOf(command));
      if (queue.config) return waitAndPrint(queue, refs, readWaitFlags(flags), flags.json);
      return (await import('../guest.ts')).waitAsGuest(queue.layout, refs, readWaitFlags(flags), flags.json);
    });
