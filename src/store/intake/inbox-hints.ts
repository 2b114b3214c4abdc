import { once } from 'node:events';
import { basename, dirname, join, sep } from 'node:path';
import { watch } from 'chokidar';
import { statOf } from '../disk/files.ts';
import { fingerprint } from '../disk/writers.ts';
import type { Layout } from '../layout.ts';
import { type Drop, isLeftover } from './inbox.ts';

export interface InboxHints {
  /**
   * Whether a file was seen to appear, and never to be written: it was renamed into place, so it is whole. Take its
   * stats first and let the event loop turn twice, so that the event of any write that they show has come.
   */
  wasRenamedIn(drop: Drop): boolean;
  close(): Promise<void>;
}

const KEPT_MS = 30_000;

export async function watchInboxes(layout: Layout, onActivity: (worker: string) => void): Promise<InboxHints> {
  const appeared = new Map<string, { at: number; fingerprint: string }>();
  const watcher = watch(layout.inbox(), {
    depth: 1,
    ignoreInitial: true,
    followSymlinks: false,
    // Otherwise a name that is used again within 100 ms is reported late, as a change.
    atomic: false,
    // Only folders are tracked. The raw events name the files.
    ignored: (path) => path.includes(sep, layout.inbox().length + 1),
  });
  watcher.on('raw', (event, name, details) => {
    const path = join((details as { watchedPath?: string }).watchedPath ?? '', name ?? '');
    if (dirname(dirname(path)) !== layout.inbox() || isLeftover(basename(path))) return;
    // Linux alone is known to tell a write from a rename.
    const stats = event === 'rename' && process.platform === 'linux' ? statOf(path) : undefined;
    // The fingerprint shows any later write, also one whose event is dropped.
    if (stats) appeared.set(path, { at: performance.now(), fingerprint: fingerprint(stats) });
    else appeared.delete(path);
    onActivity(basename(dirname(path)));
  });
  watcher.on('addDir', (path) => path !== layout.inbox() && onActivity(basename(path)));
  watcher.on('error', () => undefined);
  await once(watcher, 'ready').catch(() => undefined);

  const forget = setInterval(() => {
    for (const [path, { at }] of appeared) if (performance.now() - at > KEPT_MS) appeared.delete(path);
  }, KEPT_MS);
  return {
    wasRenamedIn: ({ path, stats }) => appeared.get(path)?.fingerprint === fingerprint(stats),
    close() {
      clearInterval(forget);
      return watcher.close();
    },
  };
}
