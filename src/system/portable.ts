import { spawnSync } from 'node:child_process';
import { hostname } from 'node:os';
import type { Platform } from './platform.ts';
import { ps, psRow, splitArguments } from './ps.ts';
import { isPidTaken } from './signals.ts';
import { writersByLsof } from './writers-by-lsof.ts';
import { isKnownZombie } from './zombies.ts';

/** A pid is not used twice in so short a time. */
const START_LIFE_MS = 1000;
const SPACE_PREFIX = 'boot ';

let space: string | undefined;
let lastStart: { pid: number; at: number; started: string } | undefined;
let ownStart: string | null | undefined;

export const portable: Platform = {
  async foreground(panePid, tty) {
    const terminal = tty ?? (await ps(['-p', String(panePid)], ['tty']))?.[0]?.[0];
    if (terminal === undefined) return undefined;
    if (/^[?-]/.test(terminal)) return [];
    const rows = await ps(['-t', terminal.replace('/dev/', '')], ['pid', 'ppid', 'pgid', 'tpgid', 'stat', 'args']);
    const group = rows?.find(([pid]) => pid === String(panePid))?.[3];
    if (!rows || group === undefined) return undefined;
    const members = rows.filter(([, , pgid, , stat]) => pgid === group && !stat?.startsWith('Z'));
    // Pids wrap around, so their order is not that of descent.
    const family = (row: string[]): string[][] => [
      row,
      ...members.filter(([, ppid]) => ppid === row[0]).flatMap(family),
    ];
    return members
      .filter(([, ppid]) => !members.some(([pid]) => pid === ppid))
      .sort(([a], [b]) => Number(b === group) - Number(a === group))
      .flatMap(family)
      .map(([pid, , , , , args = '']) => ({ pid: Number(pid), argv: splitArguments(args) }));
  },

  async argvOf(pid) {
    const line = (await ps(['-p', String(pid)], ['args']))?.[0]?.[0];
    return line === undefined ? undefined : splitArguments(line);
  },

  environmentOf: () => undefined,

  startOf(pid) {
    if (pid !== process.pid) return startOf(pid);
    // A watcher often asks whether it is the one that runs.
    ownStart ??= startOf(pid) ?? null;
    return ownStart ?? undefined;
  },

  isRunning: (pid) => isPidTaken(pid) && !isKnownZombie(pid),

  pidSpace,

  isOwnSpace(other) {
    // Release 0.1.0 wrote the hostname, which a Mac changes with the network. So another one proves nothing.
    if (!other.startsWith(SPACE_PREFIX)) return other === hostname() || undefined;
    return pidSpace() === undefined ? undefined : other === pidSpace();
  },

  pipePath: undefined,
  listByVariable: (name, value) =>
    `ps xeww -o pid= -o command= | awk -v value=${value} 'index($0, "${name}=" value) { print $1 }'`,
  // Apple's pkill cannot choose by session.
  killSession: ':',
  hasCheapLooks: false,
  stampsTerminals: false,
  tellsRenames: false,
  numbersFileSystems: false,
  isMac: process.platform === 'darwin',

  openForWriting: writersByLsof,
};

function startOf(pid: number): string | null | undefined {
  if (!isPidTaken(pid)) return null;
  if (lastStart?.pid === pid && performance.now() - lastStart.at < START_LIFE_MS) return lastStart.started;
  const [, state, started] = /^(\S)\S*\s+(.+)/.exec(psRow(pid, ['stat', 'lstart']) ?? '') ?? [];
  if (state === 'Z' || !isPidTaken(pid)) return null;
  if (started) lastStart = { pid, at: performance.now(), started };
  return started;
}

function pidSpace(): string | undefined {
  // The BSDs have no name for a boot, but one for the machine.
  space ??= sysctl(portable.isMac ? 'kern.bootsessionuuid' : 'kern.hostuuid');
  return space ? SPACE_PREFIX + space : undefined;
}

function sysctl(name: string): string {
  const env = { PATH: '/usr/sbin:/sbin' };
  const { status, stdout } = spawnSync('sysctl', ['-n', name], { env, encoding: 'utf8', timeout: 5000 });
  return status === 0 ? stdout.trim() : '';
}
