import type { Box } from './box.ts';
import type { Profile } from './profile.ts';
import { essence } from './screen.ts';

/** Whether a box shows these pastes and nothing else: each in full or collapsed, or their end where it has scrolled. */
export function boxShows(box: Box, parts: string[], { paste }: Profile): boolean {
  if (box.isEmpty) return false;
  let rest = box.text;
  for (const part of parts.toReversed()) {
    const before = beforeCollapsed(rest, part, paste.collapsed) ?? beforeLiteral(rest, part);
    if (before === undefined) return box.mayScroll && essence(part).endsWith(essence(rest));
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
  const flat = text.replace(/[\s\u200b]+/g, ' ').trimEnd();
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
