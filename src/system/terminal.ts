import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** `line`: the kernel edits and echoes input. `secret`: the same with no echo. `raw`: the program reads each key. */
export type TerminalMode = 'line' | 'secret' | 'raw';

// Node cannot read a terminal's settings. A waiting shell starts stty in a third of the time that Node takes to. Perl
// needs no process for each answer, but takes ten times as long to start, so it steps in only once many have been asked.
const LOOP = `while read -r tty; do
  stty -a <"$tty"; echo; echo .
  [ $((asked += 1)) = 20 ] && perl -MPOSIX -e '' && exec perl -MPOSIX -lne "$0"
done`;

const IN_PERL = `$| = 1;
$settings = POSIX::Termios->new;
if (sysopen(TTY, $_, O_RDONLY | O_NOCTTY) && $settings->getattr(fileno TTY)) {
  print $settings->getlflag & ICANON ? "icanon" : "-icanon";
  print $settings->getlflag & ECHO ? "echo" : "-echo";
}
close TTY;
print "."`;

export class TerminalProbe {
  #shell: ChildProcessWithoutNullStreams | undefined;
  #waiting: ((settings: string) => void)[] = [];

  /** Undefined when the terminal cannot be read. */
  async mode(tty: string): Promise<TerminalMode | undefined> {
    this.#shell ??= this.#start();
    this.#shell.stdin.write(`${tty}\n`);
    const flags = (await new Promise<string>((resolve) => this.#waiting.push(resolve))).split(/\s+/);
    if (flags.includes('-icanon')) return 'raw';
    if (!flags.includes('icanon')) return undefined;
    return flags.includes('-echo') ? 'secret' : 'line';
  }

  close(): void {
    this.#shell?.stdin.end();
  }

  #start(): ChildProcessWithoutNullStreams {
    const shell = spawn('/bin/sh', ['-c', LOOP, IN_PERL], { env: { PATH: `${process.env.PATH}:/bin:/usr/bin` } });
    let settings = '';
    createInterface({ input: shell.stdout }).on('line', (line) => {
      settings += ` ${line}`;
      if (line !== '.') return;
      this.#waiting.shift()?.(settings);
      settings = '';
    });
    const giveUp = (): void => {
      if (this.#shell !== shell) return;
      this.#shell = undefined;
      for (const resolve of this.#waiting.splice(0)) resolve('');
    };
    shell.on('close', giveUp).on('error', giveUp).stdin.on('error', giveUp);
    shell.stderr.resume();
    return shell;
  }
}
