import type { BigIntStats } from 'node:fs';
import { system } from '../system/index.ts';

/** How long a file must stand unchanged where its writer cannot be seen, and before an empty one is given up on. */
const QUIET_MS = 2000;

export const isQuiet = (stats: BigIntStats): boolean => Math.abs(Date.now() - Number(stats.ctimeMs)) >= QUIET_MS;

/** Stays the same when a file is renamed, and changes when it is written or replaced. */
export const fingerprint = (stats: BigIntStats | undefined): string => `${stats?.ino}-${stats?.size}-${stats?.mtimeNs}`;

/**
 * Makes a test of whether a file's writer has finished. It looks at the system's open files once, so take the stats
 * before the first call, and check the fingerprint again after reading.
 */
export function closedFiles(): (stats: BigIntStats) => boolean {
  const byOwner = new Map<bigint, Set<string> | undefined>();
  return (stats) => {
    if (!byOwner.has(stats.uid)) byOwner.set(stats.uid, system.openForWriting(Number(stats.uid)));
    const open = byOwner.get(stats.uid);
    return open ? !open.has(`${stats.dev}:${stats.ino}`) : isQuiet(stats);
  };
}
