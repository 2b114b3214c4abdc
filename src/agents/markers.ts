// Reading a worker's reports from what it has said.
import { NAME } from '../message/names.ts';
import { REPORTS, type Report } from '../message/states.ts';
import { essence } from './screen.ts';

/** How a program draws what it says. */
export interface Dialect {
  /** What it puts in front of a reply. */
  bullet: RegExp;
  /** Lines of its own, which are no part of a reply. */
  chrome: RegExp;
}

export const PLAIN_DIALECT: Dialect = { bullet: /[●⏺•✦◆]/u, chrome: /(?!)/ };

export interface Task {
  id: string;
  /** All that was pasted. */
  pasted: string;
  /** Markers with its id that were on the screen before it was. */
  stale: string[];
  isOtherId(word: string): boolean;
}

export interface Marker {
  state: Report;
  text: string;
  /** The marker's own line. */
  line: string;
}

export interface Turn {
  markers: Marker[];
  /** What the worker said after the frame, or all that is in view once the frame has scrolled away. */
  reply: string;
  frameInView: boolean;
}

export function readTurn(transcript: string[], task: Task, dialect: Dialect): Turn {
  const opening = new RegExp(`^\\s*(?:(?:${dialect.bullet.source})\\s*)?`, 'u');
  const lines = transcript.map((line) => line.replace(opening, '').trimEnd());
  const frame = locateFrame(lines, task);
  const nextFrame = lines.findIndex((line, at) => at >= (frame ?? 0) && isOtherFrame(line, task.id));
  const end = nextFrame === -1 || frame === undefined ? lines.length : nextFrame;
  const isChrome = (at: number): boolean => dialect.chrome.test(transcript[at] as string);

  const markers: Marker[] = [];
  const stale = frame === undefined ? [...task.stale] : [];
  for (let at = frame ?? 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const found = parseMarker(line, task);
    if (!found || (!found.hasId && (frame === undefined || at >= end)) || isEcho(lines, at, task.pasted)) continue;
    if (stale.includes(line) && stale.splice(stale.indexOf(line), 1)) continue;
    const stop = lines.findIndex((next, row) => row > at && (!next || isChrome(row) || MARKER.test(next)));
    const indent = (transcript[at] as string).trimEnd().length - line.length;
    const rest = transcript.slice(at + 1, stop === -1 ? undefined : stop).map((row) => dedent(row, indent));
    markers.push({ state: found.state, line, text: [found.text, ...rest].join('\n').trim() });
  }

  const said = transcript.slice(0, end).flatMap((row, at) => (at < (frame ?? 0) || isChrome(at) ? [] : row));
  return { markers, reply: replyOf(said, dialect), frameInView: frame !== undefined };
}

const MARKER = new RegExp(`^\\[(${REPORTS.join('|').toUpperCase()})\\](?:\\s+(.*))?$`);

function parseMarker(line: string, task: Task): { state: Report; text: string; hasId: boolean } | undefined {
  const [, name, rest = ''] = MARKER.exec(line) ?? [];
  if (!name) return undefined;
  const state = name.toLowerCase() as Report;
  const [first = ''] = rest.split(/\s/, 1);
  const word = first === task.id ? first : first.replace(/[:,.]$/, '');
  if (word === task.id) return { state, text: rest.slice(first.length), hasId: true };
  const looksLikeId = NAME.test(word) && (word.startsWith(task.id) || /[a-z].*\d|\d.*[a-z]|[_-]/i.test(word));
  return looksLikeId || task.isOtherId(word) ? undefined : { state, text: rest, hasId: false };
}

/** The index of the first line below the task's echo, when any of that is in view. */
function locateFrame(lines: string[], { id, pasted }: Task): number | undefined {
  const head = lines.findIndex((line) => `${line} `.includes(`[TASK] ${id} `));
  // The frame ends in words that hold the id.
  const whole = essence(pasted);
  const ending = whole.slice(Math.max(0, whole.lastIndexOf(id) - 4));
  let seen = '';
  for (let at = Math.max(0, head); at < lines.length; at++) {
    seen = seen.slice(-ending.length) + essence(lines[at] as string);
    if (seen.includes(ending)) return at + 1;
  }
  return head === -1 ? undefined : head + 1;
}

const isOtherFrame = (line: string, id: string): boolean => (/\[TASK\] (\S+)/.exec(line)?.[1] ?? id) !== id;

const CONTEXT = 12;

/** A line of the message, or a row that wrapping made of one: then the message goes on as the rows around it do. */
function isEcho(lines: string[], at: number, pasted: string): boolean {
  const line = essence(lines[at] as string);
  const whole = essence(pasted);
  if (!whole.includes(line)) return false;
  const before = essence(lines.slice(Math.max(0, at - 3), at).join('')).slice(-CONTEXT);
  const after = essence(lines.slice(at + 1, at + 4).join('')).slice(0, CONTEXT);
  const continues = (before !== '' && whole.includes(before + line)) || (after !== '' && whole.includes(line + after));
  return continues || pasted.split('\n').some((own) => essence(own) === line);
}

const dedent = (row: string, indent: number): string => row.replace(new RegExp(`^ {0,${indent}}`), '').trimEnd();

function replyOf(rows: string[], { bullet }: Dialect): string {
  const unbulleted = rows.map((row) => row.replace(new RegExp(`^(\\s*)(?:${bullet.source})`, 'u'), '$1 '));
  const indent = Math.min(...unbulleted.filter((row) => row.trim()).map((row) => row.search(/\S/)), 80);
  return unbulleted
    .map((row) => dedent(row, indent))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
