import type { Command } from 'commander';
import { enqueue, everyAgent } from '../../src/broker/enqueue.ts';
import { loadQueue, requireWorker } from '../../src/broker/queue.ts';
import { summariser } from '../../src/broker/summary.ts';
import { SwarmqError } from '../../src/message/errors.ts';
import { printAccepted, warnIfUnwatched } from '../accepted.ts';
import { ALL_FLAG, readArguments } from '../addressing.ts';
import { example, JSON_FLAG, rootOf } from '../command.ts';
import { FILE_FLAG, requireText } from '../input.ts';
import { addMessageFlags, readMessageFlags } from '../message-flags.ts';
import { print, printJson, say } from '../output.ts';
import { addWaitFlags, readWaitFlags, type WaitFlags, waitAndPrint } from '../waiting.ts';

type Flags = WaitFlags & { file?: string; all?: boolean; wait?: boolean } & Record<string, unknown>;

export function define(program: Command): void {
  const command = program
    .command('enqueue')
    .description('store a message for a worker, and print its id')
    .argument('[worker]')
    .argument('[body]', 'the text, or - for standard input')
    .option(...FILE_FLAG)
    .option(...ALL_FLAG);
  addMessageFlags(command).option('--wait', 'wait for the result, as `swarmq wait` does');
  addWaitFlags(command)
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq enqueue reviewer "Run the tests" --ttl 10m --wait'))
    .action(run);
}

async function run(
  first: string | undefined,
  second: string | undefined,
  flags: Flags,
  command: Command,
): Promise<void> {
  const queue = loadQueue(rootOf(command));
  const options = readMessageFlags(flags);
  const waiting = readWaitFlags(flags);
  const [address, text] = readArguments(first, second, flags.all);
  if (flags.all && options.id) throw new SwarmqError('--all makes one message for each worker, so it takes no --id');
  if (!flags.wait && (flags.timeout || flags.final)) throw new SwarmqError('--timeout and --final need --wait');
  const workers = address === undefined ? everyAgent(queue, options.from) : [requireWorker(queue, address).name];
  const body = await requireText(text, flags.file);

  const messages = workers.map((worker) => {
    const message = enqueue(queue, worker, body, options);
    if (message.worker !== worker)
      say(`swarmq: ${message.id} was already sent, to ${message.worker}; ${worker} gets nothing`);
    if (flags.wait) say(flags.all ? `${message.id} ${worker}` : message.id);
    else if (!flags.all) printAccepted(queue, message, flags.json);
    else if (!flags.json) print(`${message.id} ${worker}`);
    return message;
  });
  if (flags.all && flags.json && !flags.wait) printJson(messages.map(summariser(queue)));
  warnIfUnwatched(queue);
  if (flags.wait)
    await waitAndPrint(
      queue,
      messages.map(({ id }) => id),
      waiting,
      flags.json,
    );
}
