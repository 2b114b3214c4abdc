import type { BigIntStats } from 'node:fs';
import { system } from '../../system/index.ts';

/** How long a file must stand unchanged where its writer cannot be seen, and before an empty one is given up on. */
const QUIET_MS = 2000;

export const isQuiet = (stats: BigIntStats): boolean => Math.abs(Date.now() - Number(stats.ctimeMs)) >= QUIET_MS;

/** Stays the same when a file is renamed, and changes when it is written or replaced. */
export const fingerprint = (stats: BigIntStats | undefined): string => `${stats?.ino}-${stats?.size}-${stats?.mtimeNs}`;

/** The latest look at each owner's open files. One serves all the files whose stats were taken before it. */
const scans = new Map<bigint, { at: number; open: Set<string> | undefined }>();

/**
 * Makes a test of whether a file's writer has finished. Take the stats before the first call, and check
 * the fingerprint again after reading.
 */
export function closedFiles(statsTakenAt = performance.now()): (stats: BigIntStats) => boolean {
  return (stats) => {
    if ((scans.get(stats.uid)?.at ?? -1) < statsTakenAt)
      scans.set(stats.uid, { at: performance.now(), open: system.openForWriting(Number(stats.uid)) });
    const open = scans.get(stats.uid)?.open;
    return open ? !open.has(`${stats.dev}:${stats.ino}`) : isQuiet(stats);
  };
}
