import type { Command } from 'commander';
import { loadQueue } from '../../src/broker/queue.ts';
import { reply } from '../../src/broker/reply.ts';
import { summariser } from '../../src/broker/summary.ts';
import { EXIT } from '../../src/message/errors.ts';
import { rulesOf } from '../../src/message/states.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { FILE_FLAG, requireText } from '../input.ts';
import { printJson, say } from '../output.ts';

export const define = (program: Command): Command =>
  program
    .command('reply')
    .description('answer a worker that is idle, or asks a question')
    .argument('<id|worker|pane>')
    .argument('[body]', 'the text, or - for standard input')
    .option(...FILE_FLAG)
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq reply reviewer "Use the main branch"'))
    .action(async (target: string, text: string | undefined, flags: JsonFlag & { file?: string }, command: Command) => {
      const queue = loadQueue(rootOf(command));
      const body = await requireText(text, flags.file);
      const message = await reply(queue, target, body);
      const { id, worker, state, reason } = message;
      if (flags.json) printJson(summariser(queue)(message));
      say(
        state === 'delivered' ? `Delivered the reply to ${worker}.` : `swarmq: the reply ${id} is ${state}: ${reason}`,
      );
      process.exitCode = rulesOf(message).exit ?? EXIT.refused;
    });
