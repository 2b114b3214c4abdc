// Finding an agent's input box. It is the one that holds the cursor: a transcript can quote all that a box shows.

import type { Profile } from './profile.ts';
import { type Cell, isGhost, type Screen } from './screen.ts';
import { columns, leftOf } from './width.ts';

export interface Box {
  /** The rows of its upper and lower edge, and the first that holds text. */
  top: number;
  bottom: number;
  first: number;
  /** What is typed in it. A placeholder or a suggestion is not. */
  text: string;
  isEmpty: boolean;
  /** Whether it may hold more than it shows. */
  mayScroll: boolean;
}

export interface Scene {
  /** The screen's rows, without a scroll bar or a side panel. */
  rows: string[];
  box: Box | undefined;
}

const scenes = new WeakMap<Screen, Scene>();

export function sceneOf(screen: Screen, profile: Profile): Scene {
  if (!scenes.has(screen)) {
    const rows = mainColumn(screen, profile);
    scenes.set(screen, { rows, box: findBox(screen, rows, profile.box) });
  }
  return scenes.get(screen) as Scene;
}

/** What is to the right of the box's lower edge is a panel of its own. */
function mainColumn(screen: Screen, { box, transcript: { margin } }: Profile): string[] {
  const edge = box.side && screen.rows.map((row) => box.bottom.exec(row)?.[0]).findLast(Boolean);
  const cut = (row: string): string => (edge && edge.length > screen.source.width / 2 ? leftOf(row, edge.length) : row);
  return screen.rows.map((row) => (margin ? cut(row).trimEnd().replace(margin, '') : cut(row).trimEnd()));
}

function findBox(screen: Screen, rows: string[], shape: Profile['box']): Box | undefined {
  const { cursorRow } = screen;
  const top = rows.findLastIndex((row, at) => at < cursorRow && (shape.top?.test(row) ?? !shape.side?.test(row)));
  const bottom = rows.findIndex((row, at) => at > top && shape.bottom.test(row));
  const [first, end] = [top + 1 + shape.padding[0], bottom - shape.padding[1]];
  if (cursorRow < first || cursorRow >= end || (shape.top && top < screen.top)) return undefined;
  if (shape.side && !rows.slice(top + 1, bottom).every((row) => shape.side?.test(row))) return undefined;
  // The untrimmed row, since the space after a prompt is part of it.
  const prompt = shape.prompt.exec((screen.rows[first] as string).padEnd(screen.source.cursorX));
  const scrollMark = shape.scrolled && [first, top].some((at) => shape.scrolled?.test(rows[at] as string));
  if (!prompt && !scrollMark) return undefined;

  const offsetOf = (at: number): number =>
    (at === first ? prompt : shape.side?.exec(rows[at] as string))?.[0].length ?? 0;
  const inside = Array.from({ length: end - first }, (_, index) => first + index);
  const shown = inside.map((at) => (rows[at] as string).slice(offsetOf(at))).join('\n');
  const typed = prompt?.groups?.typed ?? '';
  const atStart = cursorRow === first && prompt !== null && screen.source.cursorX <= columns(prompt[0]);
  const isEmpty =
    atStart && !typed && isHint(shown, shape, () => inside.flatMap((at) => screen.cells(at, offsetOf(at))));
  // A program that runs `!` in a shell shows it in place of its prompt.
  const text = typed + (typed && isHint(shown, shape, () => []) ? '' : shown);
  return {
    top,
    bottom,
    first,
    text: isEmpty ? '' : text,
    isEmpty,
    mayScroll: Boolean(scrollMark) || inside.length > 2,
  };
}

function isHint(shown: string, { placeholder, suggestion }: Profile['box'], cellsOf: () => Cell[]): boolean {
  const flat = shown.replace(/[\s\u200b]+/g, ' ').trim();
  if (flat === '') return !shown.includes('\n');
  if (placeholder?.test(flat)) return true;
  const cells = cellsOf();
  const [, ...rest] = cells.filter(({ char }) => char.trim());
  return (
    isGhost(cells) || (Boolean(suggestion?.test(flat)) && rest.length > 0 && rest.every(({ coloured }) => coloured))
  );
}
