import Table from 'cli-table3';
import colours from 'picocolors';
import { formatDuration } from '../src/message/duration.ts';
import { oneLine } from '../src/message/text.ts';

const { green, yellow, red, cyan, bold } = colours.createColors(
  Boolean(process.stdout.isTTY) && colours.isColorSupported,
);

const STATE_COLOURS: [RegExp, (text: string) => string][] = [
  [/^(idle|done)$/, green],
  [/^(busy|delivered|ack|wait)$/, cyan],
  [/^(help|asking|blocked|draft|copy-mode|limited|unknown|unreported|uncertain)$/, yellow],
  [/^(error|expired|rejected|gone)$/, red],
];

const EDGES =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const CHARS = { ...Object.fromEntries(EDGES.split(' ').map((edge) => [edge, ''])), middle: '  ' };
const STYLE = { head: [], border: [], 'padding-left': 0, 'padding-right': 0, compact: true };
// The library's layout takes time by the square of the rows.
const PAGE_ROWS = 200;

export function printTable(head: string[], rows: (string | number)[][]): void {
  const paint = (cell: string, column: number): string =>
    (head[column] === 'STATE' && STATE_COLOURS.find(([states]) => states.test(cell))?.[1](cell)) || cell;
  for (let start = 0; start < rows.length; start += PAGE_ROWS) {
    const table = new Table({ head: head.map((title) => bold(title)), chars: CHARS, style: STYLE });
    table.push(
      ...rows.slice(start, start + PAGE_ROWS).map((row) => row.map((cell, at) => paint(oneLine(`${cell}`), at))),
    );
    process.stdout.write(`${table.toString().replace(/ +$/gm, '')}\n`);
  }
}

export const age = (iso: string): string => formatDuration(Math.max(1000, Date.now() - Date.parse(iso)));

export function excerpt(text: string, length = 60): string {
  const chars = [...oneLine(text.slice(0, length * 8))];
  return chars.length > length ? `${chars.slice(0, length - 1).join('')}…` : chars.join('');
}
