import type { PaneState } from './driver.ts';
import type { Screen } from './screen.ts';

/** A screen as test/screens keeps it: a line of JSON, then the rows with their attributes. */
export function toFixture({ source }: Screen, state: PaneState): string {
  const { rows, lines: _, ...formats } = source;
  return `${[JSON.stringify({ state, ...formats }), ...rows].join('\n')}\n`;
}
