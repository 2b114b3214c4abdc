import { writePause } from '../../store/notes.ts';
import { ownName } from '../calls/sender.ts';
import { dismissLimit } from '../panes/limits.ts';
import { withPanes } from '../panes/panes.ts';
import { type Queue, requireWorker } from '../queue.ts';

/** Holds a worker's mail. Its open task goes on, and can be answered. */
export const pauseWorker = (queue: Queue, name: string): void =>
  writePause(queue.layout, requireWorker(queue, name).name, `by ${ownName(queue)}`);

/** Lets mail flow again, also past a notice of a limit or a lapsed login that is still on the screen. */
export async function resumeWorker(queue: Queue, name: string): Promise<void> {
  const worker = requireWorker(queue, name);
  await withPanes(queue.layout, (panes) => panes.glance(worker));
  dismissLimit(queue.layout, name);
  writePause(queue.layout, name, undefined);
}
