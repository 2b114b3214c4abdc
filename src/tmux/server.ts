import { EXIT, SwarmqError } from '../message/errors.ts';
import type { Command } from './quote.ts';

/** A way to one tmux server. It never starts one. */
export interface TmuxServer {
  readonly socket: string;
  /** Runs commands in one go, and gives the lines that each printed. */
  run(...commands: Command[]): Promise<string[][]>;
  close(): Promise<void>;
}

/** `refused`: tmux ran the command and it failed. `absent`: no server. `lost`: it is unknown what was run. */
export class TmuxError extends SwarmqError {
  readonly kind: 'refused' | 'absent' | 'lost';

  constructor(kind: TmuxError['kind'], cause: string, nextStep?: string) {
    super(cause, nextStep, EXIT.broken);
    this.kind = kind;
  }
}

export const ANSWER_MS = 5000;

/** A client sends its whole environment as it connects, and the sooner that is over the better. */
export function clientEnv(): NodeJS.ProcessEnv {
  const { PATH, HOME, LD_LIBRARY_PATH } = process.env;
  return { PATH, HOME, LD_LIBRARY_PATH };
}

export const noAnswer = (socket: string): TmuxError =>
  new TmuxError('lost', `the tmux server at ${socket} does not answer`);

export function explainExit(socket: string, code: number | null, complaint: string): TmuxError {
  if (code === 127) return new TmuxError('lost', 'tmux is not installed, or not on PATH', 'Install tmux 3.2 or newer.');
  if (/unknown option|usage:/.test(complaint)) return new TmuxError('lost', 'tmux is too old', 'Install 3.2 or newer.');
  if (/no server running|no sessions|No such file|Connection refused/.test(complaint)) {
    return new TmuxError('absent', `no tmux server is running at ${socket}`);
  }
  return new TmuxError('lost', `lost the tmux server at ${socket}${complaint && `: ${complaint}`}`);
}
