// Counters that any process can raise with no lock: each is the size of a file. They are not synced, and the limits
// that rest on them can be off by a few after a crash.
import { constants, ftruncateSync } from 'node:fs';
import { appendTo, CAREFULLY, inFolder, sizeOf, withFile } from '../disk/files.ts';
import type { Layout } from '../layout.ts';

export function raise(path: string): void {
  try {
    appendTo(path, '.');
  } catch {
    // A counter that is damaged must not stop the mail.
  }
}

export const countOf = (path: string): number => sizeOf(path) ?? 0;

export const countArrival = (layout: Layout, address: string): void => raise(layout.depths(`${address}.in`));

export const countDeparture = (layout: Layout, address: string): void => raise(layout.depths(`${address}.out`));

export const depthOf = (layout: Layout, address: string): number =>
  countOf(layout.depths(`${address}.in`)) - countOf(layout.depths(`${address}.out`));

/** Starts an address's count again, from the number that are known to wait. */
export function setDepth(layout: Layout, address: string, waiting: number): void {
  for (const [side, size] of [
    ['in', waiting],
    ['out', 0],
  ] as const) {
    const path = layout.depths(`${address}.${side}`);
    inFolder(path, () =>
      withFile(path, constants.O_WRONLY | constants.O_CREAT | CAREFULLY, (fd) => ftruncateSync(fd, size)),
    );
  }
}
