// Reading the line that the cursor is on, for programs that have a prompt and no input box.

import type { Parcel, Reading } from './driver.ts';
import { essence, isGhost, type Screen } from './screen.ts';
import { columns } from './width.ts';

export interface CursorLine {
  /** Its index in the screen's joined lines. */
  index: number;
  before: string;
  after: string;
}

const squeeze = (text: string): string => text.replace(/\s+/g, '');

/** The length that `squeeze` would give. It is asked of a whole screen at every look. */
function inkOf(text: string): number {
  if (/[^ -~]/.test(text)) return squeeze(text).length;
  let count = 0;
  for (let at = 0; at < text.length; at++) if (text[at] !== ' ') count++;
  return count;
}

const cursorLines = new WeakMap<Screen, CursorLine>();

/** The cursor's line, across the rows that it wraps over. A dim hint after the cursor is left out. */
export function cursorLine(screen: Screen): CursorLine {
  if (!cursorLines.has(screen)) cursorLines.set(screen, findCursorLine(screen));
  return cursorLines.get(screen) as CursorLine;
}

function findCursorLine(screen: Screen): CursorLine {
  const [left, right] = screen.splitAtCursor();
  const after = right.trim() && isGhost(screen.cells(screen.cursorRow, left.length)) ? '' : right.trimEnd();
  // The two captures differ only in white space, so a count of all else finds the same place in both.
  let remaining = [...screen.rows.slice(0, screen.cursorRow), left].reduce((sum, row) => sum + inkOf(row), 0);
  for (const [index, line] of screen.source.lines.entries()) {
    const size = inkOf(line);
    if (remaining > size) {
      remaining -= size;
      continue;
    }
    const isSpaceWrapped = left === ' ' && followsFullRow(screen);
    if (!left.trim() && !isSpaceWrapped) return { index: index + 1, before: left, after };
    const start = new RegExp(`^(\\s*\\S){${remaining}}`).exec(line.replace(/[\ud800-\udfff]/g, '?'))?.[0] ?? '';
    return { index, before: line.slice(0, start.length) + left.slice(left.trimEnd().length), after };
  }
  return { index: screen.source.lines.length, before: left, after };
}

/** Whether all since the prompt is this parcel. A prompt's clock may have moved on. */
export function lineHolds(screen: Screen, { parts }: Parcel, prompt: string): boolean {
  const [left] = screen.splitAtCursor();
  const endsAtMargin = left === '' && followsFullRow(screen);
  if (!left.trim() && !endsAtMargin) return false;
  const shown = essence(screen.rows.slice(0, screen.cursorRow).join('') + left);
  const text = essence(parts.join(''));
  const hasScrolled = screen.source.cursorY === screen.source.height - 1 && shown.length < text.length + prompt.length;
  if (hasScrolled && shown.length < text.length) return shown !== '' && text.endsWith(shown);
  if (!shown.endsWith(text) || (text === '' && cursorLine(screen).before === prompt)) return false;
  const [lead, expected] = [shown.slice(0, shown.length - text.length), essence(prompt)].map(withoutDigits) as [
    string,
    string,
  ];
  return lead.endsWith(expected) || (hasScrolled && expected.endsWith(lead));
}

/** The cursor has left the line that held the parcel. */
export function lineTaken(screen: Screen, { parts }: Parcel, reading: Reading): boolean {
  const { before, after } = cursorLine(screen);
  const ending = squeeze(parts.join('').split('\n').at(-1) ?? '').slice(-40);
  return reading.state === 'idle' || !squeeze(before + after).includes(ending);
}

export const withoutDigits = (text: string): string => text.replace(/\d+/g, '0');

const followsFullRow = (screen: Screen): boolean =>
  columns(screen.rows[screen.cursorRow - 1]?.trimEnd() ?? '') >= screen.source.width;
