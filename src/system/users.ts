import { spawnSync } from 'node:child_process';
import { userInfo } from 'node:os';

const names = new Map<number, string>();

/** A user's login name, or the number where it has none, as in many containers. */
export function userName(uid: number = process.geteuid?.() ?? 0): string {
  if (!names.has(uid)) names.set(uid, lookUp(uid) || String(uid));
  return names.get(uid) as string;
}

function lookUp(uid: number): string | undefined {
  try {
    if (uid === process.geteuid?.()) return userInfo().username;
    return spawnSync('id', ['-nu', String(uid)], { encoding: 'utf8' }).stdout.trim();
  } catch {
    return undefined;
  }
}
