import { once } from 'node:events';
import { basename, dirname, join, relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { type Drop, isLeftover } from './inbox.ts';
import type { Layout } from './layout.ts';

export interface InboxHints {
  /**
   * Whether a file was seen to appear, and never to be written: it was renamed into place, so it is whole. Take its
   * stats first and let the event loop turn twice, so that the event of any write that they show has come.
   */
  wasRenamedIn(drop: Drop): boolean;
  close(): Promise<void>;
}

/** A hint older than this may be about an earlier file of the same name, or its sequel may have been dropped. */
const FRESH_MS = 250;

export async function watchInboxes(layout: Layout, onActivity: (worker: string) => void): Promise<InboxHints> {
  const appeared = new Map<string, number>();
  const watcher = watch(layout.inbox(), {
    depth: 1,
    ignoreInitial: true,
    followSymlinks: false,
    // Otherwise a name that is used again within 100 ms is reported late, as a change.
    atomic: false,
    // Only folders are tracked. The raw events name the files.
    ignored: (path) => relative(layout.inbox(), path).includes(sep),
  });
  watcher.on('raw', (event, name, details) => {
    const path = join((details as { watchedPath?: string }).watchedPath ?? '', name ?? '');
    if (dirname(dirname(path)) !== layout.inbox() || isLeftover(basename(path))) return;
    // Linux alone is known to tell a write from a rename.
    if (event === 'rename' && process.platform === 'linux') appeared.set(path, performance.now());
    else appeared.delete(path);
    onActivity(basename(dirname(path)));
  });
  watcher.on('addDir', (path) => path !== layout.inbox() && onActivity(basename(path)));
  watcher.on('error', () => undefined);
  await once(watcher, 'ready').catch(() => undefined);

  const isFresh = (at = Number.NEGATIVE_INFINITY): boolean => performance.now() - at < FRESH_MS;
  const forget = setInterval(() => {
    for (const [path, at] of appeared) if (!isFresh(at)) appeared.delete(path);
  }, 5000);
  return {
    wasRenamedIn: ({ path }) => isFresh(appeared.get(path)),
    close() {
      clearInterval(forget);
      return watcher.close();
    },
  };
}
