import type { Command } from 'commander';
import { currentMessage, findMessage } from '../../src/broker/lookup.ts';
import { type Queue, visitQueue } from '../../src/broker/queue.ts';
import { type Summary, summariser } from '../../src/broker/summary.ts';
import { outcomeText } from '../../src/message/message.ts';
import { workersAt } from '../../src/store/config.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { print, printJson, say } from '../output.ts';

export const define = (program: Command): Command =>
  program
    .command('poll')
    .description("print a message's state and text at once")
    .argument('<id|worker>', 'for a worker: its open task, else its last delivered message')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq poll reviewer'))
    .action(async (ref: string, { json }: JsonFlag, command: Command) => {
      const queue = visitQueue(rootOf(command));
      const summary = queue.config ? poll(queue, ref) : (await import('../guest.ts')).guestPoll(queue.layout, ref);
      if (json) printJson(summary ?? null);
      else if (summary) print(`${summary.state} ${summary.id}\n${outcomeText(summary)}`);
      else say(`Nothing has been delivered to ${ref}.`);
    });

function poll(queue: Queue, ref: string): Summary | undefined {
  const message = workersAt(queue.config, ref).length > 0 ? currentMessage(queue, ref) : findMessage(queue, ref);
  return message && summariser(queue)(message);
}
