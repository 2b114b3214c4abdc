// Reading a worker's reports from what it has said.
import { NAME } from '../message/names.ts';
import { REPORTS, type Report } from '../message/states.ts';
import { Echoes, FRAME_HEAD } from './echoes.ts';
import type { Profile } from './profile.ts';

/** How a program draws what it says. */
export type Dialect = Pick<Profile['transcript'], 'bullet' | 'echo' | 'chrome' | 'drops_brackets'>;

export const PLAIN_DIALECT: Dialect = { bullet: /[●⏺•✦◆]/u };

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
  /** The id of the nearest reply whose echo is above it. */
  belowReply?: string | undefined;
}

export interface Turn {
  markers: Marker[];
  /** What the worker said after the frame, or all that is in view once the frame has scrolled away. */
  reply: string;
  frameInView: boolean;
  /** The ids of the replies whose echoes are in view. */
  replies: string[];
}

const NAMES = REPORTS.join('|').toUpperCase();
const MARKER = new RegExp(`^\\[(${NAMES})\\](?:\\s+(.*))?$`, 's');

/** Reads the rows of a screen. */
export function readTurn(transcript: string[], task: Task, dialect: Dialect): Turn {
  const opening = new RegExp(`^\\s*(?:(?:${dialect.bullet?.source ?? ''})\\s*)?`, 'u');
  const indents = transcript.map((row) => opening.exec(row)?.[0].length ?? 0);
  const lines = transcript.map((row, at) => withBrackets(row.slice(indents[at]).trimEnd(), task.id, dialect));
  const echoes = new Echoes(lines, task);
  const { frameEnd, nextTask } = echoes;
  const isChrome = (at: number): boolean => Boolean(dialect.chrome?.test(transcript[at] as string));
  const endsText = (line: string, at: number): boolean =>
    !line || isChrome(at) || MARKER.test(line) || FRAME_HEAD.test(line);

  const markers: Marker[] = [];
  let hasReported = false;
  const stale = frameEnd === undefined ? [...task.stale] : [];
  for (let at = frameEnd ?? 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const found = parseMarker(line, task);
    if (FRAME_HEAD.test(line) && !found) hasReported = false;
    if (!found || (!found.hasId && (frameEnd === undefined || at >= nextTask)) || echoes.includes(at)) continue;
    // A log that is quoted under a report can have lines such as `[ERROR] Build failed`.
    if (!found.hasId && hasReported) continue;
    if (stale.includes(line) && stale.splice(stale.indexOf(line), 1)) continue;
    hasReported = found.hasId && isConclusive(found.state);
    const stop = lines.findIndex((next, row) => row > at && endsText(next, row));
    const rest = transcript
      .slice(at + 1, stop === -1 ? undefined : stop)
      .map((row) => dedent(row, indents[at] as number));
    const text = [found.text, ...rest].join('\n').trim();
    markers.push({ state: found.state, line, text, belowReply: echoes.repliesAbove(at).at(-1) });
  }

  const isOtherMail = echoes.ofOtherMail();
  const said = transcript
    .slice(0, nextTask)
    .filter((_, at) => at >= (frameEnd ?? 0) && !isChrome(at) && !isOtherMail(at));
  return {
    markers,
    reply: replyOf(said, dialect),
    frameInView: frameEnd !== undefined,
    replies: echoes.repliesAbove(lines.length),
  };
}

/** Reads a reply as a hook passes it on. The text is all that follows the id, exactly. */
export function readReply(reply: string, task: Task): Marker | undefined {
  const own = new Set(task.pasted.split('\n').map((line) => line.trim()));
  const lines = reply.split('\n');
  let [at, isFenced, hasReported] = [-1, false, false];
  for (const [index, line] of lines.entries()) {
    if (/^\s*(```|~~~)/.test(line)) isFenced = !isFenced;
    const marker = own.has(line.trim()) ? undefined : parseMarker(line.trim(), task);
    if (!marker || (!marker.hasId && (isFenced || hasReported))) continue;
    [at, hasReported] = [index, marker.hasId && isConclusive(marker.state)];
  }
  const found = parseMarker((lines[at] ?? '').trimStart(), task);
  if (!found) return undefined;
  const text = [found.text.replace(/^ /, ''), ...lines.slice(at + 1)].join('\n').replace(/^\n+/, '').trimEnd();
  return { state: found.state, text, line: (lines[at] as string).trim() };
}

const isConclusive = (state: Report): boolean => state !== 'ack' && state !== 'wait';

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

/** Some programs draw `[DONE]` as a link, with no brackets. A bare word counts only before the id. */
function withBrackets(line: string, id: string, { drops_brackets }: Dialect): string {
  const [, name, word] = (drops_brackets && new RegExp(`^(${NAMES}) (\\S+)`).exec(line)) || [];
  return name && word?.startsWith(id) ? `[${name}]${line.slice(name.length)}` : line;
}

const dedent = (row: string, indent: number): string => row.slice(Math.min(indent, row.search(/[^ ]|$/))).trimEnd();

function replyOf(rows: string[], { bullet }: Dialect): string {
  const bulleted = bullet && new RegExp(`^(\\s*)(?:${bullet.source})`, 'u');
  const plain = bulleted ? rows.map((row) => row.replace(bulleted, '$1 ')) : rows;
  const indent = Math.min(...plain.filter((row) => row.trim()).map((row) => row.search(/\S/)), 80);
  return plain
    .map((row) => dedent(row, indent))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
