// The terminal, taken over and given back. Only the lines that change are written.
import { emitKeypressEvents, type Key } from 'node:readline';
import ansi from 'ansi-escapes';

const { stdin, stdout } = process;
// With wrapping off, a character that is wider than it was measured spoils one line and no more.
const TAKE = `${ansi.enterAlternativeScreen}${ansi.cursorHide}\x1b[?7l`;
const GIVE_BACK = `\x1b[?7h${ansi.cursorShow}${ansi.exitAlternativeScreen}`;

export class Display {
  #shown: string[] = [];
  #isOpen = true;

  constructor(on: { key(name: string): void; resize(): void }) {
    stdout.write(TAKE);
    process.once('exit', () => this.close());
    stdout.on('resize', () => {
      this.#shown = [];
      on.resize();
    });
    if (!stdin.isTTY) return;
    emitKeypressEvents(stdin.setRawMode(true));
    stdin.on('keypress', (_, { ctrl, name = '' }: Key) => on.key(ctrl ? `ctrl-${name}` : name));
  }

  show(lines: string[]): void {
    const changes = lines.map((line, y) =>
      line === this.#shown[y] ? '' : `${ansi.cursorTo(0, y)}${ansi.eraseEndLine}${line}`,
    );
    this.#shown = lines;
    if (this.#isOpen && changes.some(Boolean)) stdout.write(changes.join(''));
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    stdout.write(GIVE_BACK);
    if (stdin.isTTY) stdin.setRawMode(false).pause();
  }
}
