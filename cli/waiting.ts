import type { Command } from 'commander';
import type { Queue } from '../src/broker/queue.ts';
import { describeDialog } from '../src/broker/reasons.ts';
import { type Summary, summariser, withDialog } from '../src/broker/summary.ts';
import { type Waited, type WaitOptions, waitFor } from '../src/broker/wait.ts';
import { readDuration } from '../src/message/duration.ts';
import { EXIT } from '../src/message/errors.ts';
import type { JsonFlag } from './command.ts';
import { print, printJson, say } from './output.ts';

export interface WaitFlags extends JsonFlag {
  any?: boolean;
  final?: boolean;
  timeout?: string;
}

export const addWaitFlags = (command: Command): Command =>
  command
    .option('--final', 'wait through questions')
    .option('--timeout <duration>', 'stop waiting after this long, with exit code 124; cancels nothing');

export const readWaitFlags = ({ any, final, timeout }: WaitFlags): WaitOptions => ({
  any,
  final,
  timeoutMs: timeout === undefined ? undefined : readDuration('--timeout', timeout),
});

export async function waitAndPrint(queue: Queue, refs: string[], options: WaitOptions, json?: boolean): Promise<void> {
  const progress = process.stderr.isTTY ? (await import('./progress.ts')).showProgress(queue) : undefined;
  const waiting = waitFor(queue, refs, { ...options, ...(progress && { onProgress: progress.update }) });
  const { messages, ...waited } = await waiting.finally(progress?.clear);
  printWaited({ ...waited, summaries: messages.map(summariser(queue)) }, refs.length, json);
}

export function printWaited(
  waited: Omit<Waited, 'messages'> & { summaries: Summary[] },
  asked: number,
  json?: boolean,
): void {
  const { exitCode, dialogs } = waited;
  const summaries = waited.summaries.map((summary) => withDialog(summary, dialogs));
  const [only] = asked === 1 ? summaries : [];
  process.exitCode = exitCode;
  if (json) printJson(only ?? summaries);
  else if (!only) print(summaries.map(({ id, state }) => `${id} ${state}`).join('\n'));
  else if (exitCode !== EXIT.timeout && !only.dialog) print(only.text);

  for (const dialog of json ? [] : dialogs) (only ? print : say)(describeDialog(dialog));
  for (const { task, token } of dialogs)
    say(`swarmq: a dialog blocks ${task}. Answer it with: swarmq reply ${task} --choose N --dialog ${token}`);
  if (dialogs.length > 0) return;
  const timedOut = exitCode === EXIT.timeout ? 'timed out; ' : '';
  if (only && exitCode !== 0) say(`swarmq: ${timedOut}${only.id} is ${only.state}${only.reason && `: ${only.reason}`}`);
  else if (timedOut) say('swarmq: timed out');
}
