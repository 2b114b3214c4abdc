import { spawnSync } from 'node:child_process';
import { EXIT, SwarmqError } from '../message/errors.ts';

/** A tmux server of swarmq's own, for the demo. It reads no configuration. */
export class ScratchServer {
  readonly socket: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(socket: string, env: NodeJS.ProcessEnv) {
    this.socket = socket;
    this.#env = env;
  }

  /** Runs a program in a new pane, and gives the pane's id. */
  open(...command: string[]): string {
    const { error, status, stdout, stderr } = this.#run(
      'new-session',
      '-d',
      '-x100',
      '-y30',
      '-PF#{pane_id}',
      ...command,
    );
    if (error)
      throw new SwarmqError('tmux is not installed, or not on PATH', 'Install tmux 3.2 or newer.', EXIT.broken);
    if (status !== 0) throw new SwarmqError(`tmux did not start: ${stderr.trim()}`, undefined, EXIT.broken);
    return stdout.trim();
  }

  /** Presses a key, as a person at the pane would. */
  press(pane: string, key: string): void {
    this.#run('send-keys', '-t', pane, key);
  }

  kill(): void {
    this.#run('kill-server');
  }

  #run(...args: string[]) {
    return spawnSync('tmux', ['-u', '-f', '/dev/null', '-S', this.socket, ...args], {
      encoding: 'utf8',
      env: this.#env,
    });
  }
}
