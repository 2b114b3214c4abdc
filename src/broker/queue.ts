import { SwarmqError, shown } from '../message/errors.ts';
import { nearest } from '../message/names.ts';
import { type Layout, layoutOf } from '../store/layout.ts';
import { wasPool } from '../store/notes.ts';
import { findRoot, GuestError } from '../store/root.ts';
import { type Config, readConfig, type Worker, workersAt } from '../store/settings/config.ts';

export interface Queue {
  layout: Layout;
  /** The watcher replaces this when the file changes. */
  config: Config;
}

export function loadQueue(root?: string): Queue {
  const layout = layoutOf(findRoot(root));
  return { layout, config: readConfig(layout) };
}

/** For what a guest may do too. A guest has no settings. */
export function visitQueue(root?: string): Queue | { layout: Layout; config?: undefined } {
  try {
    return loadQueue(root);
  } catch (error) {
    if (error instanceof GuestError) return { layout: layoutOf(error.root) };
    throw error;
  }
}

export function requireWorker({ config }: Pick<Queue, 'config'>, name: string): Worker {
  const worker = config.workers.get(name);
  if (worker) return worker;
  const members = config.pools.get(name)?.map((member) => member.name);
  if (members)
    throw new SwarmqError(`${name} is a pool, and this needs one worker`, `Its members are ${members.join(', ')}.`);
  const near = nearest(name, config.workers.keys(), 3);
  const nextStep = near ? `Did you mean ${near}?` : 'See `swarmq worker list`, or add it with `swarmq worker add`.';
  throw new SwarmqError(`no worker is called ${shown(name)}`, nextStep);
}

/** A worker's name or a pool's. */
export function requireAddress(queue: Queue, name: string): string {
  const { config, layout } = queue;
  if (workersAt(config, name).length > 0) return name;
  if (wasPool(layout, name)) throw new SwarmqError(noMember(name));
  const pool = nearest(name, config.pools.keys(), 2);
  if (pool) throw new SwarmqError(`no worker or pool is called ${shown(name)}`, `Did you mean ${pool}?`);
  return requireWorker(queue, name).name;
}

export const noMember = (pool: string): string =>
  `the pool ${pool} has no member; add one with \`swarmq worker add NAME --pool ${pool}\``;
