import { spawnSync } from 'node:child_process';
import { ANSWER_MS, clientEnv } from './server.ts';

/** What this tmux calls itself, as `3.3a` or `next-3.7`. It reaches no server. Undefined when it does not say. */
export function tmuxVersion(program: string): string | undefined {
  const options = { encoding: 'utf8', env: clientEnv(), timeout: ANSWER_MS, killSignal: 'SIGKILL' } as const;
  return /^tmux (\S+)/.exec(spawnSync(program, ['-V'], options).stdout ?? '')?.[1];
}
