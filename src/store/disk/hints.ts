// File events. They are only hints: some file systems give none and a full kernel queue drops them, so whoever
// listens here also looks on a timer.
import { type FSWatcher, watch } from 'node:fs';
import { statOf } from './files.ts';

/**
 * Watches folders of swarmq's own. These can hold 100,000 files, and chokidar would list and track every one, where
 * the name in the event is all that is needed.
 */
export class FolderHints {
  readonly #watched = new Map<string, { born: bigint; watcher: FSWatcher }>();

  /** Call it again at any time: a folder that was deleted and made anew is watched anew. */
  watch(folder: string, onName: (name: string, event: string) => void): void {
    const born = statOf(folder)?.birthtimeNs;
    const old = this.#watched.get(folder);
    if (born === undefined || old?.born === born) return;
    this.forget(folder);
    try {
      const watcher = watch(folder, (event, name) => name && onName(name, event)).on('error', () =>
        this.#watched.delete(folder),
      );
      this.#watched.set(folder, { born, watcher });
    } catch {
      // Out of watches, or the folder has just gone. The timer covers it.
    }
  }

  has(folder: string): boolean {
    return this.#watched.has(folder);
  }

  forget(folder: string): void {
    this.#watched.get(folder)?.watcher.close();
    this.#watched.delete(folder);
  }

  close(): void {
    for (const { watcher } of this.#watched.values()) watcher.close();
    this.#watched.clear();
  }
}
