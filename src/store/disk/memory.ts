// Spares a process from reading again what it has just written or read.
import type { BigIntStats } from 'node:fs';
import { fingerprint } from './writers.ts';

export interface FileMemory<T> {
  /** `stats` are the file's, taken when it held just what `value` stands for, or before that. */
  remember(path: string, stats: BigIntStats, value: T): T;
  /** Undefined unless the file is still as it was. */
  recall(path: string, stats: BigIntStats): T | undefined;
}

const FILES = 256;
const FILE_BYTES = 8192;

export function fileMemory<T>(): FileMemory<T> {
  const kept = new Map<string, { fingerprint: string; value: T }>();
  return {
    remember(path, stats, value) {
      kept.delete(path);
      if (Number(stats.size) <= FILE_BYTES) kept.set(path, { fingerprint: fingerprint(stats), value });
      if (kept.size > FILES) kept.delete(kept.keys().next().value as string);
      return value;
    },
    recall(path, stats) {
      const known = kept.get(path);
      return known?.fingerprint === fingerprint(stats) ? known.value : undefined;
    },
  };
}
