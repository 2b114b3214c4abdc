import { SwarmqError, shown } from '../message/errors.ts';
import { nearest } from '../message/names.ts';
import { type Config, readConfig, type Worker } from '../store/config.ts';
import { type Layout, layoutOf } from '../store/layout.ts';
import { findRoot } from '../store/root.ts';

export interface Queue {
  layout: Layout;
  /** The watcher replaces this when the file changes. */
  config: Config;
}

export function loadQueue(root?: string): Queue {
  const layout = layoutOf(findRoot(root));
  return { layout, config: readConfig(layout) };
}

export function requireWorker({ config }: Pick<Queue, 'config'>, name: string): Worker {
  const worker = config.workers.get(name);
  if (worker) return worker;
  const near = nearest(name, config.workers.keys(), 3);
  const nextStep = near ? `Did you mean ${near}?` : 'See `swarmq worker list`, or add it with `swarmq worker add`.';
  throw new SwarmqError(`no worker is called ${shown(name)}`, nextStep);
}
