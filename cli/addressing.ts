import { SwarmqError } from '../src/message/errors.ts';

export const ALL_FLAG = ['--all', 'in place of a worker: every one but the sender and the shells'] as const;

/** Tells the address from the body, since `--all` takes the place of the first argument. */
export function readArguments(
  first: string | undefined,
  second: string | undefined,
  all: boolean | undefined,
): [address: string | undefined, body: string | undefined] {
  if (all && second !== undefined) throw new SwarmqError('--all stands in place of a worker', 'Give one or the other.');
  if (!all && first === undefined) throw new SwarmqError('no worker was named', 'Name one, or pass --all.');
  return all ? [undefined, first] : [first, second];
}
