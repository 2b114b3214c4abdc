import type { Command } from 'commander';
import { cancel, waitingWithKey } from '../../src/broker/cancel.ts';
import { cancelAndInterrupt } from '../../src/broker/interrupt.ts';
import { findMessage } from '../../src/broker/lookup.ts';
import { loadQueue } from '../../src/broker/queue.ts';
import { summariser } from '../../src/broker/summary.ts';
import { SwarmqError } from '../../src/message/errors.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { printJson, say } from '../output.ts';

export const define = (program: Command): Command =>
  program
    .command('cancel')
    .description('close unfinished messages, and free their workers')
    .argument('[id...]', 'ids, or WORKER/NAME for a dropped file')
    .option('--key <key>', 'withdraw the undelivered mail that has this replace key')
    .option('--interrupt', "also stop the turn, with the program's own key")
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq cancel reviewer/review'))
    .action(
      async (
        refs: string[],
        { json, interrupt, key }: JsonFlag & { interrupt?: boolean; key?: string },
        command: Command,
      ) => {
        const queue = loadQueue(rootOf(command));
        if (refs.length === 0 && key === undefined)
          throw new SwarmqError('no message was named', 'Give ids, or --key.');
        const keyed = key === undefined ? [] : waitingWithKey(queue, key);
        const ids = [...new Set([...refs.map((ref) => findMessage(queue, ref).id), ...keyed])];
        // Last first: cancelling an open task first would let the next one go.
        for (const id of ids.toReversed()) {
          try {
            const doubt = await (interrupt ? cancelAndInterrupt(queue, id) : cancel(queue, id).then(() => undefined));
            say(doubt ? `Cancelled ${id}, but ${doubt}.` : `Cancelled ${id}.`);
          } catch (error) {
            if (!(error instanceof SwarmqError)) throw error;
            say(`swarmq: ${error.message}`);
            process.exitCode = error.exitCode;
          }
        }
        if (json) printJson(ids.map((id) => summariser(queue)(findMessage(queue, id))));
      },
    );
