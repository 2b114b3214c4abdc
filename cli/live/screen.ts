// `status --watch` on a terminal.
import type { Layout } from '../../src/store/layout.ts';
import { Board } from './board.ts';
import { Display } from './display.ts';
import { followStatus } from './feed.ts';
import { type Frame, frameOf } from './frame.ts';

const QUIT_KEYS = ['q', 'ctrl-c'];
const SCROLLS: [keys: string[], to: (frame: Frame) => number][] = [
  [['down', 'j'], ({ top }) => top + 1],
  [['up', 'k'], ({ top }) => top - 1],
  [['pagedown', 'space'], ({ top, page }) => top + page],
  [['pageup', 'b'], ({ top, page }) => top - page],
  [['home'], () => 0],
  [['end'], () => Number.POSITIVE_INFINITY],
];

export async function showLive(layout: Layout): Promise<void> {
  const quit = new AbortController();
  const board = new Board(layout);
  let frame: Frame = { lines: [], top: 0, page: 1 };

  function draw(top = frame.top): void {
    frame = frameOf(board, process.stdout.columns || 80, process.stdout.rows || 24, top);
    display.show(frame.lines);
  }

  function key(name: string): void {
    if (QUIT_KEYS.includes(name)) quit.abort();
    else draw(SCROLLS.find(([keys]) => keys.includes(name))?.[1](frame));
  }

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => quit.abort());
  const display = new Display({ key, resize: draw });
  // A reading that is under way can take seconds, and the terminal need not wait for it.
  quit.signal.addEventListener('abort', () => display.close());
  try {
    draw();
    for await (const snapshot of followStatus(layout, quit.signal)) {
      board.take(snapshot);
      draw();
    }
  } finally {
    quit.abort();
  }
}
