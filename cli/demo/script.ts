import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EXIT } from '../../src/message/errors.ts';
import { shellQuote } from '../../src/message/text.ts';
import { print } from '../output.ts';
import { demoFailure, type Stage } from './stage.ts';

const STAND_IN = fileURLToPath(new URL('stand-in.cjs', import.meta.url));

export async function playDemo({ folder, tmux, swarmq, until }: Stage): Promise<void> {
  const read = (path: string): string =>
    existsSync(join(folder, path)) ? readFileSync(join(folder, path), 'utf8') : '';
  const indent = (text: string): void => print(text.replace(/^(?=.)/gm, '  '));
  const cat = (path: string): void => indent(`$ cat ${path}\n${read(path)}`);
  const drop = (path: string, text: string): void => {
    indent(`$ echo ${shellQuote(text)} > ${path}`);
    writeFileSync(join(folder, path), `${text}\n`);
  };
  const check = (holds: boolean, outcome: string): void => {
    if (!holds) throw demoFailure(`that ${outcome}`);
    indent(`ok: ${outcome}`);
  };
  const run = async (code: number, args: string[], unshown: string[] = []): Promise<string> => {
    indent(`$ swarmq ${args.map((word) => (/^%\d+$/.test(word) ? word : shellQuote(word))).join(' ')}`);
    const result = await swarmq(...args, ...unshown);
    indent((result.stderr + result.stdout).replaceAll(`${folder}/`, ''));
    if (result.code !== code) throw demoFailure(`exit code ${code}, not ${result.code}`);
    return result.stdout;
  };
  const patience = ['--timeout', '10s'];

  print('Two workers on a private tmux server: a real bash, and a stand-in for a coding agent.');
  const shell = tmux.open('bash', '--norc', '--noprofile');
  const agent = tmux.open(process.execPath, STAND_IN, join(folder, 'received'));
  await run(0, ['init']);
  await run(0, ['worker', 'add', 'builder', '--pane', shell, '--agent', 'shell'], ['--socket', tmux.socket]);
  await run(0, ['worker', 'add', 'reviewer', '--pane', agent, '--agent', 'claude'], ['--socket', tmux.socket]);
  await run(0, ['watch', '--detach']);

  print('\n1. Drop a file, and read the result.');
  drop('queue/inbox/builder/sum.sh', 'echo $((6 * 7))');
  await until('a result from bash', () => read('queue/outbox/builder/sum.status').startsWith('done'));
  cat('queue/outbox/builder/sum.status');
  cat('queue/outbox/builder/sum.done');
  check(read('queue/outbox/builder/sum.done') === '42\n', 'bash ran it, and its output came back');

  print('\n2. The agent is at a permission dialog, where Enter would say yes. Its mail is held.');
  drop('queue/inbox/reviewer/review.md', 'Review the last commit');
  await until('the mail to be held', async () => (await swarmq('poll', 'reviewer/review')).stdout.includes('dialog'));
  await run(0, ['poll', 'reviewer/review']);
  check(read('received') === '', 'no key reached the dialog');

  print('\n3. Mail that cannot go in time expires.');
  await run(
    EXIT.refused,
    ['enqueue', 'reviewer', 'Join the stand-up', '--id', 'stand-up', '--ttl', '1s', '--wait'],
    patience,
  );
  check(read('queue/outbox/reviewer/stand-up.status').startsWith('expired'), 'its sender was told');

  print('\n4. A person answers the dialog, and the held mail is delivered.');
  tmux.press(agent, '2');
  const result = await run(0, ['wait', 'reviewer/review'], patience);
  check(result.includes('Review the last commit'), 'the agent reported on its screen');
  check(read('received').split('Review the last commit').length === 2, 'it got the task once');
  check(!read('received').includes('stand-up'), 'the expired message was never sent');
  print('\nAll checks passed.');
}
