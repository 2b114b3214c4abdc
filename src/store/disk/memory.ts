// Spares a process from reading back what it has just written.
import type { BigIntStats } from 'node:fs';

export interface FileMemory<T> {
  /** `stats` are the file's, taken when it held just what `value` stands for. */
  remember(path: string, stats: BigIntStats, value: T): T;
  /** Undefined unless the file is still as it was. */
  recall(path: string, stats: BigIntStats): T | undefined;
}

const FILES = 256;
const FILE_BYTES = 8192;

export function fileMemory<T>(): FileMemory<T> {
  const kept = new Map<string, Pick<BigIntStats, 'ino' | 'size' | 'mtimeNs'> & { value: T }>();
  return {
    remember(path, { ino, size, mtimeNs }, value) {
      kept.delete(path);
      if (Number(size) <= FILE_BYTES) kept.set(path, { ino, size, mtimeNs, value });
      if (kept.size > FILES) kept.delete(kept.keys().next().value as string);
      return value;
    },
    recall(path, { ino, size, mtimeNs }) {
      const known = kept.get(path);
      return known?.ino === ino && known.size === size && known.mtimeNs === mtimeNs ? known.value : undefined;
    },
  };
}
