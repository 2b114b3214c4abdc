// A shell's task is a script. The shell is given one short line, which runs it in a child and records how it ended.

import { LIMITS } from '../../message/limits.ts';
import type { Header } from '../../message/message.ts';
import { shellQuote } from '../../message/text.ts';
import { move, readNote, readRegular, remove, replaceFile, statOf } from '../disk/files.ts';
import type { Layout } from '../layout.ts';
import { attachmentPaths } from './attachments.ts';
import { readBody } from './bodies.ts';

const runner = (
  layout: Layout,
  id: string,
  shell: string,
  files: string[],
): string => `job=${shellQuote(layout.jobs(id))}
# The line stays in the shell's history. Recalled, it must not run the task again.
mkdir "$job/started" || exit
# Ctrl-C, or the script's own "kill 0", ends the script alone.
trap : INT QUIT TERM USR1
mkfifo "$job/pipe"
(trap '' HUP TERM PIPE; exec tee "$job/output" <"$job/pipe" 2>/dev/null) | (trap '' TERM; exec cat) &
display=$!
(exec ${shell} "$job/script" ${files.map(shellQuote).join(' ')} </dev/null >"$job/pipe" 2>&1)
status=$?
# A background process of the script can keep the pipe open for ever. It must not write over the next prompt.
(sleep 1 && kill -USR1 $$) >/dev/null 2>&1 &
timer=$!
wait $display && kill $timer 2>/dev/null || kill -9 $display 2>/dev/null
[ -z "$(tail -c 1 "$job/output")" ] || echo
printf '\\033[J'
echo $status >"$job/exit"
[ -e ${shellQuote(layout.open(id))} ] || rm -rf "$job"
`;

export const jobPath = (layout: Layout, id: string): string => layout.jobs(id, 'run');

export function writeJob(layout: Layout, message: Header, shell: 'bash' | 'zsh'): void {
  replaceFile(layout, layout.jobs(message.id, 'script'), `${readBody(layout, message)}\n`);
  replaceFile(
    layout,
    layout.jobs(message.id, 'run'),
    runner(layout, message.id, shell, attachmentPaths(layout, message)),
  );
}

export const hasJobStarted = (layout: Layout, id: string): boolean => statOf(layout.jobs(id, 'started')) !== undefined;

export function jobExitStatus(layout: Layout, id: string): number | undefined {
  const line = readNote(layout.jobs(id, 'exit'));
  return line?.endsWith('\n') ? Number(line) : undefined;
}

/** All that a job has printed. Past the limit of a message, it is kept as a file and this gives its path. */
export function jobOutput(layout: Layout, id: string): string {
  const [output, kept] = [layout.jobs(id, 'output'), layout.bodies(`${id}.output.txt`)];
  if (Number(statOf(output)?.size) > LIMITS.messageBytes) move(output, kept);
  if (statOf(kept)) return `The output is over the limit of 16 MiB. All of it is in ${kept}`;
  return readRegular(output, LIMITS.messageBytes)?.toString() ?? '';
}

/** A job that is cancelled as it runs keeps its files: its runner removes them at its end. */
export function removeJob(layout: Layout, id: string): void {
  if (!hasJobStarted(layout, id) || jobExitStatus(layout, id) !== undefined) remove(layout.jobs(id));
}
