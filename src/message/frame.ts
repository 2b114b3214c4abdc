import type { Header } from './message.ts';
import { oneLine, shellQuote } from './text.ts';

/** What goes before and after a body, so that a worker needs no protocol taught first. */
export interface Frame {
  /** `[TASK] <id>` */
  label: string;
  /** One line. It ends in plain prose, so that no body can leave a completion menu or a continuation open. */
  trailer: string;
}

export function frameOf({ id, kind, from, arrived }: Header, root: string): Frame {
  const origin = `From ${oneLine(from)} at ${new Date(arrived).toISOString().slice(0, 19)}Z via swarmq.`;
  const duty = kind === 'task' ? howToReport(id, root) : 'It needs no report.';
  return { label: `[${kind.toUpperCase()}] ${id}`, trailer: `(${origin} ${duty})` };
}

// No marker here is followed by the id, so an echo of these words reports nothing.
const howToReport = (id: string, root: string): string =>
  `End your reply with a line of "[DONE]", this task's id and your result; use "[ERROR]" if it failed, "[HELP]" to ask. ` +
  `Or pass the result on stdin to: swarmq report --root ${shellQuote(root)} ${id} done - and stop.`;

export const byPath = (path: string): string => `Read the file ${shellQuote(path)} and take its text as this message.`;
