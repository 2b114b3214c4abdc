// What is in the inboxes, and which of it is ready to be picked up.
import { type BigIntStats, readdirSync, renameSync } from 'node:fs';
import { naturalOrder } from '../../message/message.ts';
import { NAME } from '../../message/names.ts';
import { ifPresent, statOf } from '../disk/files.ts';
import { closedFiles, isQuiet } from '../disk/writers.ts';
import type { Layout } from '../layout.ts';
import { packetId } from '../sharing/packet.ts';

export interface Drop {
  worker: string;
  file: string;
  path: string;
  stats: BigIntStats;
}

const LEFTOVER = /^\.|~$|^#.*#$|\.(swp|tmp|part)$|^4913$/is;

export const isLeftover = (file: string): boolean => LEFTOVER.test(file);

/** The folders of inbox/ that can be an address, and the names there that cannot. */
export function listInboxes(layout: Layout): { workers: string[]; strays: string[] } {
  const entries = ifPresent(() => readdirSync(layout.inbox(), { withFileTypes: true })) ?? [];
  const workers = entries.filter((entry) => entry.isDirectory() && NAME.test(entry.name)).map(({ name }) => name);
  const strays = entries.map(({ name }) => name).filter((name) => !workers.includes(name) && !isLeftover(name));
  return { workers, strays };
}

/** One inbox's files, in order of arrival. */
export function listDrops(layout: Layout, worker: string): Drop[] {
  const names = ifPresent(() => readdirSync(layout.inbox(worker), 'buffer')) ?? [];
  if (names.length === 0 || !statOf(layout.inbox(worker))?.isDirectory()) return [];
  return names
    .filter((name) => !isLeftover(name.toString()))
    .flatMap((name) => {
      const file = readableName(layout.inbox(worker), name);
      const stats = statOf(layout.inbox(worker, file));
      return stats ? { worker, file, path: layout.inbox(worker, file), stats } : [];
    })
    .sort((a, b) => Number(a.stats.ctimeNs - b.stats.ctimeNs) || naturalOrder(a.file, b.file));
}

/** The drops whose writers have finished. `renamedIn` tells those that are known to have come whole. */
export function finishedDrops(
  drops: Drop[],
  renamedIn: (drop: Drop) => boolean = () => false,
  listedAt?: number,
): Drop[] {
  const isClosed = closedFiles(listedAt);
  return drops.filter((drop) => {
    if (!drop.stats.isFile() || packetId(drop.file)) return true;
    if (drop.stats.size === 0n) return isQuiet(drop.stats) && isClosed(drop.stats);
    return renamedIn(drop) || isClosed(drop.stats);
  });
}

/** No string can name a file whose name is not UTF-8, so it is renamed to the nearest that is. */
function readableName(folder: string, name: Buffer): string {
  const file = name.toString();
  if (!name.equals(Buffer.from(file)) && !statOf(`${folder}/${file}`)) {
    ifPresent(() => renameSync(Buffer.concat([Buffer.from(`${folder}/`), name]), `${folder}/${file}`));
  }
  return file;
}
