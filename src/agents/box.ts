// Finding an agent's input box. It is the one that holds the cursor: a transcript can quote all that a box shows.
import stringWidth from 'string-width';
import type { Profile } from './profile.ts';
import { essence, isGhost, type Screen } from './screen.ts';

export interface Box {
  /** The rows of its upper and lower edge. The lower is past the screen when a tall box pushes it off. */
  top: number;
  bottom: number;
  /** What is typed in it. A placeholder or suggestion is not. */
  text: string;
  isEmpty: boolean;
}

export function findBox(screen: Screen, { box }: Profile): Box | undefined {
  const { rows, cursorRow } = screen;
  const top = rows.findLastIndex((row, at) => at < cursorRow && box.top.test(row));
  const below = rows.findIndex((row, at) => at > top && box.bottom.test(row));
  const prompt = box.prompt.exec(rows[top + 1] ?? '')?.[0];
  if (top < screen.top || below <= cursorRow || prompt === undefined) return undefined;

  const content = rows.slice(top + 1, below).map((row, at) => (at === 0 ? row.slice(prompt.length) : row));
  const atStart = cursorRow === top + 1 && screen.source.cursorX <= Math.max(2, stringWidth(prompt));
  const isBlank = content.length === 1 && content.join('').trim() === '';
  const cells = (): ReturnType<Screen['cells']> =>
    content.flatMap((_, at) => screen.cells(top + 1 + at, at === 0 ? prompt.length : 0));
  const isEmpty = atStart && (isBlank || isGhost(cells()));
  return { top, bottom: below, text: isEmpty ? '' : content.join('\n'), isEmpty };
}

/** Whether a box shows these pastes and nothing else: each in full or collapsed, or their end where it has scrolled. */
export function boxShows(box: Box, parts: string[], { paste }: Profile): boolean {
  if (box.isEmpty) return false;
  const hasScrolled = box.bottom - box.top > 3;
  let rest = box.text;
  for (const part of parts.toReversed()) {
    const before = beforeCollapsed(rest, part, paste.collapsed) ?? beforeLiteral(rest, part);
    if (before === undefined) return hasScrolled && essence(part).endsWith(essence(rest));
    rest = before;
  }
  return essence(rest) === '';
}

function beforeLiteral(text: string, part: string): string | undefined {
  const wanted = essence(part);
  if (!essence(text).endsWith(wanted)) return undefined;
  const chars = [...text];
  for (let length = 0; length < wanted.length; ) length += essence(chars.pop() as string).length;
  return chars.join('');
}

function beforeCollapsed(text: string, part: string, collapsed: RegExp | undefined): string | undefined {
  // A narrow box wraps inside the token.
  const flat = text.replace(/\s+/g, ' ').trimEnd();
  const match = collapsed && new RegExp(`(?:${collapsed.source})$`, 'u').exec(flat);
  if (!match) return undefined;
  const breaks = part.split('\n').length - 1;
  const sizes: Record<string, number[]> = {
    breaks: [breaks],
    lines: [breaks + 1],
    chars: [part.length, [...part].length],
  };
  const agrees = Object.entries(match.groups ?? {}).every(
    ([unit, count]) => !count || sizes[unit]?.includes(Number(count)),
  );
  return agrees ? flat.slice(0, match.index) : undefined;
}
