import { makeFolder } from '../../store/disk/files.ts';
import type { FolderHints } from '../../store/disk/hints.ts';
import type { Layout } from '../../store/layout.ts';
import { postWatch, withdrawWatch } from '../../store/sharing/bulletins.ts';
import { readShare } from '../../store/sharing/share.ts';
import { mendShare } from '../../store/sharing/share-mend.ts';
import type { Alarm } from '../alarm.ts';
import type { Queue } from '../queue.ts';

/** What a watcher does for a queue's guests. A queue that has none is asked only when its settings change. */
export class Sharing {
  readonly #hints: FolderHints;
  readonly #alarm: Alarm;
  #shared: Layout | undefined;

  constructor(hints: FolderHints, alarm: Alarm) {
    this.#hints = hints;
    this.#alarm = alarm;
  }

  reload({ layout }: Queue): void {
    this.#shared = readShare(layout) && layout;
  }

  tend({ layout, config }: Queue): void {
    if (!this.#shared) return;
    makeFolder(layout.dialogs());
    this.#hints.watch(layout.dialogs(), () => this.#alarm.ring());
    mendShare(layout, config);
    postWatch(layout, config);
  }

  close(): void {
    if (this.#shared) withdrawWatch(this.#shared);
  }
}
