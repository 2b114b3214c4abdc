// A signal reaches a zombie too, and tmux can leave one unreaped. Without /proc only `ps` tells, which costs a process.
// So the pids are collected, and one `ps` checks them all in the background every few seconds.
import { ps } from './ps.ts';

const CHECK_MS = 5000;

const asked = new Set<number>();
let zombies = new Set<number>();
let nextCheck = 0;

/** The answer lags by some seconds, so it suits a caller that asks again and again. */
export function isKnownZombie(pid: number): boolean {
  asked.add(pid);
  if (performance.now() >= nextCheck) void check();
  return zombies.has(pid);
}

async function check(): Promise<void> {
  const pids = [...asked].join();
  asked.clear();
  nextCheck = performance.now() + CHECK_MS;
  const rows = (await ps(['-p', pids], ['pid', 'stat'])) ?? [];
  zombies = new Set(rows.filter(([, stat]) => stat?.startsWith('Z')).map(([pid]) => Number(pid)));
}
