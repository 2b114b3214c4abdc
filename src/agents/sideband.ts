// Mail that an agent with no tools writes into its reply.
import type { Dialect } from './markers.ts';
import { essence } from './screen.ts';

export interface Send {
  to: string;
  text: string;
  /** The same however it is wrapped. */
  key: string;
}

const TAG = /<swarmq:send\s+to=["“']([\w.-]+)["”']\s*>((?:(?!<swarmq:send\s).)*?)<\/swarmq:send>/gs;
const ENDING_CHARS = 120;

export const sendsIn = (text: string): Send[] =>
  Array.from(text.matchAll(TAG), ([tag, to = '', body = '']) => ({ to, text: body.trim(), key: essence(tag) }));

/** What an agent said after the echo of `pasted`, up to the next prompt. Undefined when that echo is not in view. */
export function replyTo(pasted: string, rows: string[], { echo }: Dialect): string | undefined {
  const frame = essence(pasted);
  const ending = frame.slice(Math.max(frame.lastIndexOf('(From'), frame.length - ENDING_CHARS, 0));
  const essences = rows.map(essence);
  const found = essences.join('').lastIndexOf(ending);
  if (found === -1) return undefined;
  let [row, passed] = [0, 0];
  while (passed < found + ending.length) passed += (essences[row++] as string).length;
  const next = rows.findIndex((text, at) => at >= row && echo?.test(text));
  return asProse(rows.slice(row, next === -1 ? undefined : next));
}

export const asProse = (rows: string[]): string => rows.map((row) => row.trim()).join('\n');
