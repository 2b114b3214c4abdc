// Files that go with a message. They are beside the bodies, which `setup` lets an agent read.
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { describeError, errorCode, SwarmqError } from '../message/errors.ts';
import { LIMITS } from '../message/limits.ts';
import type { Header } from '../message/message.ts';
import { nonce } from '../message/names.ts';
import { linkOnce, makeFolder, remove, syncPath } from './files.ts';
import type { Layout } from './layout.ts';

/** A synced copy within the queue, and the name that the worker is to see. */
export interface Attachment {
  name: string;
  path: string;
}

export const attachmentFolder = (layout: Layout, { id, digest }: Header): string =>
  layout.bodies(`${id}.${digest.replace(/\W/g, '').slice(0, 8)}.files`);

export const attachmentsOf = (layout: Layout, header: Header): Attachment[] =>
  (header.attachments ?? []).map((name) => ({ name, path: `${attachmentFolder(layout, header)}/${plainName(name)}` }));

export const attachmentPaths = (layout: Layout, header: Header): string[] =>
  attachmentsOf(layout, header).map(({ path }) => path);

/** Copies files into the queue, for as long as `use` runs. `-` is standard input. */
export async function withAttachments<T>(
  layout: Layout,
  files: string[],
  use: (copies: Attachment[]) => T,
): Promise<T> {
  const copies: Attachment[] = [];
  try {
    for (const [index, file] of files.entries()) {
      const wanted = file === '-' ? 'stdin.txt' : plainName(file);
      const name = copies.some((copy) => copy.name === wanted) ? `${index + 1}-${wanted}` : wanted;
      const path = layout.tmp(nonce());
      copies.push({ name, path });
      makeFolder(layout.tmp());
      await copyIn(file, path);
    }
    return await use(copies);
  } finally {
    for (const { path } of copies) remove(path);
  }
}

export function keepAttachments(layout: Layout, header: Header, copies: Attachment[]): void {
  for (const [index, path] of attachmentPaths(layout, header).entries())
    linkOnce((copies[index] as Attachment).path, path);
  if (copies.length > 0) syncPath(attachmentFolder(layout, header));
}

const plainName = (file: string): string =>
  basename(file)
    .replace(/^\.+|[^\w.-]+/g, '_')
    .slice(-100) || '_';

async function copyIn(file: string, path: string): Promise<void> {
  const tooLarge = new SwarmqError('it is over the limit of 256 MiB');
  async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > LIMITS.attachmentBytes) throw tooLarge;
      yield chunk;
    }
  }
  try {
    if (file !== '-' && statSync(file).size > LIMITS.attachmentBytes) throw tooLarge;
    const source = file === '-' ? process.stdin : createReadStream(file);
    await pipeline(source, limited, createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true }));
  } catch (error) {
    throw errorCode(error) === 'ENOSPC' ? error : new SwarmqError(`cannot attach ${file}: ${describeError(error)}`);
  }
}
