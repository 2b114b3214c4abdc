import { constants } from 'node:fs';
import { CAREFULLY, inFolder, move, statOf, withFile } from './disk/files.ts';
import type { Layout } from './layout.ts';

const ROTATE_BYTES = 8 * 1024 * 1024;

/** Opens a detached watcher's log. A long one is set aside first, in place of the one before. */
export function withLog<T>(layout: Layout, use: (fd: number) => T): T {
  if (Number(statOf(layout.log)?.size) > ROTATE_BYTES) move(layout.log, `${layout.log}.old`);
  const flags = constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND | CAREFULLY;
  return inFolder(layout.log, () => withFile(layout.log, flags, use));
}
