import { type Command, Option } from 'commander';
import { listMessages } from '../../src/broker/lookup.ts';
import { loadQueue, requireAddress } from '../../src/broker/queue.ts';
import { summariser } from '../../src/broker/summary.ts';
import { outcomeText, workerOf } from '../../src/message/message.ts';
import { STATE_NAMES } from '../../src/message/states.ts';
import { example, JSON_FLAG, type JsonFlag, rootOf } from '../command.ts';
import { readSince } from '../input.ts';
import { printJson, say } from '../output.ts';
import { age, excerpt, printTable } from '../table.ts';

interface Flags extends JsonFlag {
  worker?: string;
  state?: string;
  from?: string;
  since?: string;
}

export const define = (program: Command): Command =>
  program
    .command('list')
    .description('list messages, oldest first')
    .option('--worker <name>', 'only those to this worker')
    .addOption(new Option('--state <state>', 'only those in this state').choices(STATE_NAMES))
    .option('--from <name>', 'only those from this sender')
    .option('--since <time>', 'only those that arrived since: a duration such as 2h, or an ISO 8601 time')
    .option(...JSON_FLAG)
    .addHelpText('after', example('swarmq list --state error --since 12h'))
    .action(list);

function list(flags: Flags, command: Command): void {
  const queue = loadQueue(rootOf(command));
  const since = flags.since === undefined ? 0 : readSince(flags.since);
  const all = listMessages(queue, 'all', (error) => say(`swarmq: ${error.message}`));
  if (flags.worker !== undefined && !all.some(({ worker }) => worker === flags.worker))
    requireAddress(queue, flags.worker);
  const summaries = all
    .filter((message) => (['state', 'from'] as const).every((key) => (flags[key] ?? message[key]) === message[key]))
    .filter((message) => [undefined, message.worker, workerOf(message)].includes(flags.worker))
    .filter(({ arrived }) => arrived >= since)
    .map(summariser(queue));
  if (flags.json) printJson(summaries);
  else {
    const rows = summaries.map((m) => [
      m.id,
      m.member ? `${m.worker}>${m.member}` : m.worker,
      m.name ?? '',
      m.kind,
      m.state,
      m.from,
      age(m.arrived),
      excerpt(outcomeText(m)),
    ]);
    printTable(['ID', 'WORKER', 'NAME', 'KIND', 'STATE', 'FROM', 'AGE', 'TEXT'], rows);
  }
}
