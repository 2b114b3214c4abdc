// One watcher a queue. Each takes the next number in store/watchers by an exclusive link, so of several that find the
// last one dead, one wins. The lock's heartbeat shows life where a pid cannot: to a sandbox, or of a stopped process.
import { EXIT, SwarmqError } from '../message/errors.ts';
import { nonce } from '../message/names.ts';
import { system } from '../system/index.ts';
import { linkOnce, listFolder, makeFolder, readNote, remove, replaceFile, stage, statOf } from './files.ts';
import type { Layout } from './layout.ts';

const STALE_MS = 10_000;

export interface WatcherRecord {
  number: number;
  pid: number;
  since: number;
  started: string | undefined;
  pidSpace: string;
  lock: string;
}

export interface Seat {
  /** False once this watcher was asked to stop, or another has taken over. */
  isHeld(): boolean;
  leave(): Promise<void>;
}

export function runningWatcher(layout: Layout): WatcherRecord | undefined {
  const record = readRecord(layout, latestNumber(layout));
  return record && isAlive(layout, record) ? record : undefined;
}

/** Asks by a file, so no signal can reach a process that merely has a dead watcher's pid. */
export const askToStop = (layout: Layout, { number }: WatcherRecord): void =>
  replaceFile(layout, layout.watchers(`${number}.stop`), '');

export async function takeSeat(layout: Layout): Promise<Seat> {
  const { default: lockfile } = await import('proper-lockfile');
  const { pid } = process;
  const self = { pid, since: Date.now(), started: system.startOf(pid), pidSpace: system.pidSpace(), lock: nonce() };
  makeFolder(layout.watchers());
  let compromised = false;
  const onCompromised = (): void => {
    compromised = true;
  };
  const options = { realpath: false, stale: STALE_MS, update: STALE_MS / 4, onCompromised };
  const release = await lockfile.lock(layout.watchers(self.lock), options);

  const previous = readRecord(layout, latestNumber(layout));
  const number = (previous?.number ?? latestNumber(layout)) + 1;
  const path = layout.watchers(String(number));
  const isVacant = !previous || !isAlive(layout, previous);
  const won = isVacant && stage(layout, JSON.stringify(self), false, (staged) => linkOnce(staged, path));
  if (!won || latestNumber(layout) !== number) {
    await release();
    const cause = `a watcher is already running on this queue (pid ${runningWatcher(layout)?.pid ?? 'unknown'})`;
    throw new SwarmqError(cause, 'End it with `swarmq stop`.', EXIT.usage);
  }
  for (const name of listFolder(layout.watchers())) {
    if (Number.parseInt(name, 10) < number && /^\d+(\.stop)?$/.test(name)) remove(layout.watchers(name));
  }
  if (previous) remove(lockPath(layout, previous));
  return {
    isHeld: () => !compromised && statOf(path) !== undefined && statOf(`${path}.stop`) === undefined,
    leave: () => release().catch(() => undefined),
  };
}

const latestNumber = (layout: Layout): number =>
  Math.max(0, ...listFolder(layout.watchers()).map((name) => (/^\d+$/.test(name) ? Number(name) : 0)));

const lockPath = (layout: Layout, { lock }: WatcherRecord): string => layout.watchers(`${lock}.lock`);

function readRecord(layout: Layout, number: number): WatcherRecord | undefined {
  try {
    const record: WatcherRecord = { ...JSON.parse(readNote(layout.watchers(String(number))) ?? ''), number };
    return /^\w+$/.test(record.lock) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isAlive(layout: Layout, record: WatcherRecord): boolean {
  const beat = statOf(lockPath(layout, record))?.mtimeMs;
  if (beat === undefined || Date.now() - Number(beat) > STALE_MS) return false;
  return record.pidSpace !== system.pidSpace() || system.startOf(record.pid) === record.started;
}
