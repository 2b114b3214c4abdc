// The programs in the foreground of a pane.
import { type Program, programOf } from '../../../agents/program.ts';
import { SwarmqError } from '../../../message/errors.ts';
import { system } from '../../../system/index.ts';
import { isPidTaken } from '../../../system/signals.ts';
import type { Pane } from '../../../tmux/panes.ts';

const RECENT_MS = 2000;

/** Undefined when they cannot be seen. */
export const foregroundOf = async ({ pid, tty }: Pane): Promise<Program[] | undefined> =>
  (await system.foreground(Number(pid), tty))?.map(({ pid, argv }) => ({ ...programOf(argv), pid }));

export function refuseUnseen(): never {
  throw new SwarmqError(
    'the processes in its pane cannot be seen from here',
    'A sandbox can hide them, or refuse `ps`.',
  );
}

/** What was last seen in one pane, for systems where seeing it again costs a process. */
export class RecentForeground {
  #last: { at: number; pid: string; programs: Program[] } | undefined;

  note({ pid }: Pane, programs: Program[]): void {
    if (!system.hasCheapLooks) this.#last = { at: performance.now(), pid, programs };
  }

  of({ pid }: Pane): Program[] | undefined {
    const last = this.#last;
    if (last?.pid !== pid || performance.now() - last.at > RECENT_MS) return undefined;
    const first = last.programs[0]?.pid;
    // `system.isRunning` can start a `ps`, which is the cost that this class saves.
    return first && isPidTaken(first) ? last.programs : undefined;
  }
}
