// Runs the real demo, and draws what it printed as docs/demo.svg.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';

const [COLUMNS, CHAR, LINE, MARGIN] = [66, 7.3, 16, 18];
const INKS = [
  [/^\S/, '#79c0ff'],
  [/^ {2}\$ /, '#f0f6fc'],
  [/^ {2}ok: /, '#7ee787'],
  [/./, '#9198a1'],
];

const output = execFileSync(process.execPath, ['dist/swarmq.cjs', 'demo'], { encoding: 'utf8' });
// The set-up is in the README beside the picture.
const steps = output
  .trim()
  .split('\n\n')
  .filter((step) => /^\d\. /.test(step));
const halves = [steps.slice(0, steps.length / 2), steps.slice(steps.length / 2)].map((half) =>
  half.join('\n\n').split('\n').flatMap(wrap),
);

function wrap(line) {
  const ink = INKS.find(([pattern]) => pattern.test(line))?.[1];
  const rows = line.match(new RegExp(`.{1,${COLUMNS - 4}}(?: |$)|.{1,${COLUMNS - 4}}`, 'g')) ?? [''];
  return rows.map((row, index) => ({ ink, text: (index > 0 ? '    ' : '') + row.trimEnd() }));
}

const draw = (rows, half) =>
  rows.flatMap(({ ink, text }, row) => {
    const place = `x="${Math.round(MARGIN + half * COLUMNS * CHAR)}" y="${MARGIN + 10 + row * LINE}"`;
    const escaped = text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`).replaceAll(' ', '\u00a0');
    return text ? `  <text ${place} fill="${ink}">${escaped}</text>` : [];
  });

const [width, height] = [Math.round(2 * COLUMNS * CHAR), LINE * Math.max(...halves.map(({ length }) => length))].map(
  (size) => size + 2 * MARGIN,
);
writeFileSync(
  'docs/demo.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="12">
  <title>What swarmq demo prints</title>
  <rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>
${halves.flatMap(draw).join('\n')}
</svg>
`,
);
