// The unfinished messages that have each `replace` key. A watcher lists again any that a crash left out.
import { rmdirSync } from 'node:fs';
import type { Header } from '../../message/message.ts';
import { digest } from '../../message/names.ts';
import { appendTo, listFolder, remove, unless } from '../disk/files.ts';
import type { Layout } from '../layout.ts';
import { readSound, type Stored } from '../mail/journal.ts';

export function listKey(layout: Layout, { id, replace }: Header): void {
  if (replace !== undefined) appendTo(layout.keys(digest(replace), id), '');
}

export function unlistKey(layout: Layout, { id, replace }: Header): void {
  if (replace !== undefined) remove(layout.keys(digest(replace), id));
}

export const withKey = (layout: Layout, key: string): Stored[] =>
  listFolder(layout.keys(digest(key))).flatMap((id) => readSound(layout, id) ?? []);

export function forgetUnusedKeys(layout: Layout): void {
  for (const key of listFolder(layout.keys()))
    unless(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'], () => rmdirSync(layout.keys(key)));
}
