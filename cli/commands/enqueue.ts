import type { Command } from 'commander';
import { enqueue, everyAgent } from '../../src/broker/enqueue.ts';
import { type Queue, requireAddress, visitQueue } from '../../src/broker/queue.ts';
import { summariser } from '../../src/broker/summary.ts';
import type { WaitOptions } from '../../src/broker/wait.ts';
import { SwarmqError } from '../../src/message/errors.ts';
import type { Options } from '../../src/message/options.ts';
import { withAttachments } from '../../src/store/attachments.ts';
import { warnIfRejected, warnIfUnwatched } from '../accepted.ts';
import { ALL_FLAG, readArguments } from '../addressing.ts';
import { example, JSON_FLAG, rootOf } from '../command.ts';
import { FILE_FLAG, requireText } from '../input.ts';
import { addMessageFlags, collect, readMessageFlags } from '../message-flags.ts';
import { print, printJson, say } from '../output.ts';
import { addWaitFlags, readWaitFlags, type WaitFlags, waitAndPrint } from '../waiting.ts';

type Flags = WaitFlags & { file?: string; attach?: string[]; all?: boolean; wait?: boolean } & Record<string, unknown>;

/** What the command line asks for, once it is checked. */
export interface Order {
  workers: string[];
  body: string;
  options: Options;
  waiting: WaitOptions;
  flags: Flags;
}

export function define(program: Command): void {
  const command = program
    .command('enqueue')
    .description('store a message for a worker or a pool, and print its id')
    .argument('[worker]')
    .argument('[body]', 'the text, or - for standard input')
    .option(...FILE_FLAG)
    .option('--attach <file>', 'send a copy of a file with it, or of - for standard input; may be repeated', collect)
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
  const queue = visitQueue(rootOf(command));
  const options = readMessageFlags(flags);
  const waiting = readWaitFlags(flags);
  const [address, text] = readArguments(first, second, flags.all);
  if (flags.all && options.id) throw new SwarmqError('--all makes one message for each worker, so it takes no --id');
  if (!flags.wait && (flags.timeout || flags.final)) throw new SwarmqError('--timeout and --final need --wait');
  const files = flags.attach ?? [];
  if ([text, flags.file, ...files].filter((source) => source === '-').length > 1)
    throw new SwarmqError('standard input can be read only once');
  const orderFor = async (workers: string[]): Promise<Order> => {
    return { workers, body: await requireText(text, flags.file), options, waiting, flags };
  };
  if (queue.config) {
    const workers = address === undefined ? everyAgent(queue, options.from) : [requireAddress(queue, address)];
    return enqueueAsOwner(queue, await orderFor(workers));
  }
  const { enqueueAsGuest, guestAddresses } = await import('../guest.ts');
  return enqueueAsGuest(queue.layout, await orderFor(guestAddresses(queue.layout, address)));
}

async function enqueueAsOwner(queue: Queue, { workers, body, options, waiting, flags }: Order): Promise<void> {
  const messages = await withAttachments(queue.layout, flags.attach ?? [], (attachments) =>
    workers.map((worker) => enqueue(queue, worker, body, options, { attachments })),
  );

  for (const [index, message] of messages.entries()) {
    const { id, worker, kind, notify, state } = message;
    if (worker !== workers[index]) say(`swarmq: ${id} was already sent, to ${worker}; ${workers[index]} gets nothing`);
    if (options.notify && !notify && state === 'queued')
      say(
        `swarmq: nobody will be notified: ${kind === 'task' ? `the sender, ${message.from}, is no agent` : 'it is no task'}`,
      );
    const line = flags.all ? `${id} ${worker}` : id;
    if (flags.wait) say(line);
    else if (!flags.json) print(line);
  }
  warnIfUnwatched(queue);
  if (flags.wait)
    return waitAndPrint(
      queue,
      messages.map(({ id }) => id),
      waiting,
      flags.json,
    );
  const summaries = flags.json ? messages.map(summariser(queue)) : undefined;
  if (summaries) printJson(flags.all ? summaries : summaries[0]);
  for (const message of messages) warnIfRejected(message);
}
