import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { readDuration } from '../src/message/duration.ts';
import { describeError, SwarmqError } from '../src/message/errors.ts';
import { LIMITS } from '../src/message/limits.ts';
import { decodeText } from '../src/message/text.ts';

export const FILE_FLAG = ['--file <path>', "take the text from a file; it follows the argument's text"] as const;

/** Text from an argument, `-` for standard input, and `--file`. It is never parsed. */
export async function readText(argument: string | undefined, file: string | undefined): Promise<string | undefined> {
  const first = argument === '-' ? await readStream('standard input', process.stdin) : argument;
  if (file === undefined) return first;
  const second = await readStream(file, file === '-' ? process.stdin : createReadStream(file));
  return first ? `${first.trimEnd()}\n\n${second}` : second;
}

export async function requireText(argument: string | undefined, file: string | undefined): Promise<string> {
  const text = await readText(argument, file);
  if (text === undefined) throw new SwarmqError('no message was given', 'Pass it as an argument, - or --file.');
  return text;
}

async function readStream(name: string, stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.messageBytes) break;
    }
    return decodeText(Buffer.concat(chunks));
  } catch (error) {
    throw new SwarmqError(`cannot use ${name}: ${describeError(error)}`);
  }
}

export function readSince(text: string): number {
  // A date alone would be read as UTC.
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  return Number.isNaN(time) ? Date.now() - readDuration('--since', text) : time;
}
