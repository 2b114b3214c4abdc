import { withPanes } from '../../broker/panes.ts';
import { loadQueue } from '../../broker/queue.ts';
import { system } from '../../system/index.ts';
import { ownPane } from '../../tmux/targets.ts';

/**
 * Codex keeps TMUX and TMUX_PANE from its servers, and the sender follows from them. This puts them back, from the
 * worker whose program started this process, or has the same terminal.
 */
export async function adoptPane(root: string): Promise<void> {
  if (ownPane()) return;
  const { layout, config } = loadQueue(root);
  const kin = new Set([process.ppid, ...system.foreground(process.pid).map(({ pid }) => pid)]);
  const workers = [...config.workers.values()];
  const looks = await withPanes(layout, (panes) => Promise.all(workers.map((worker) => panes.glance(worker))));
  const own = workers.find((_, at) => looks[at]?.view?.foreground.some(({ pid }) => pid && kin.has(pid)));
  if (own) Object.assign(process.env, { TMUX: `${own.socket},0,0`, TMUX_PANE: own.pane });
}
