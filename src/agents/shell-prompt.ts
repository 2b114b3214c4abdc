// A screen does not say where a shell's prompt ends and typing begins. So the prompt is learned when the worker is
// added, and one that has changed since is believed only where no draft, question or continuation would look the same.
import { basename } from 'node:path';
import type { Surroundings } from './driver.ts';
import { cursorLine, withoutDigits } from './line.ts';
import type { Screen } from './screen.ts';
import { columns } from './width.ts';

// Not `>`, in which redirections, continuation lines and questions all end.
const SIGNS = /[$#%❯»λ](?: |$)/gu;
const ENDS_IN_SIGN = /[$#%❯»λ] ?$/u;
/** What prompts add when a repository has changes, or a command has failed. */
const STATUS_MARK = /[✗✘✓✔✚±⚡●] ?/gu;

type Verdict = 'prompt' | 'draft' | 'unsure';

export function judgePrompt(
  screen: Screen,
  { learnedPrompt, directory }: Surroundings,
): { verdict: Verdict; line: string } {
  const { before } = cursorLine(screen);
  return {
    verdict: hasTextAfterCursor(screen) ? 'draft' : judgeShape(shapeOf(before, directory), learnedPrompt),
    line: before,
  };
}

/** What to remember of the prompt that a shell shows now. Undefined when something seems to be typed at it. */
export function learnPrompt(screen: Screen, directory: string): string | undefined {
  const { before, index } = cursorLine(screen);
  const shape = shapeOf(before, directory);
  const isBare = !seemsTypedAt(screen, shape) || isRepeated(screen, before, index);
  return isBare && !hasTextAfterCursor(screen) ? shape : undefined;
}

/** zsh's right-hand prompt, set apart at the margin, is not text. */
export function hasTextAfterCursor(screen: Screen): boolean {
  const { after } = cursorLine(screen);
  const isRightPrompt = /^ {2}/.test(after) && screen.source.cursorX + columns(after) >= screen.source.width - 3;
  return (after !== '' && !isRightPrompt) || Boolean(screen.rows[screen.cursorRow + 1]?.trim());
}

function judgeShape(shape: string, learned: string | undefined): Verdict {
  if (shape === learned) return 'prompt';
  if (learned) {
    // Typing adds words. So only a prompt that ends in something else can be told by its punctuation.
    if (skeletonOf(shape) === skeletonOf(learned) && /[^\w~ ] ?$/.test(learned)) return 'prompt';
    if (skeletonOf(shape).startsWith(skeletonOf(learned))) return 'draft';
    // `(venv) ` goes in front of a prompt, and so does output with no final newline.
    if (
      learned.trim().length > 1 &&
      shape.indexOf(learned) === shape.length - learned.length &&
      shape.endsWith(learned)
    )
      return 'prompt';
  }
  const signs = shape.match(SIGNS)?.length ?? 0;
  if (signs === 1 && ENDS_IN_SIGN.test(shape)) return 'prompt';
  return signs > 0 ? 'draft' : 'unsure';
}

/** A prompt less what changes by itself: the folder, the time, a counter, a status mark. */
function shapeOf(line: string, directory: string): string {
  const isFolder = (word: string): boolean =>
    word === basename(directory) || (/^[~/]/.test(word) && directory.endsWith(word.replace(/^~/, '')));
  return withoutDigits(
    line.replace(STATUS_MARK, '').replace(/[~/\w][\w./-]*/g, (word) => (isFolder(word) ? '~' : word)),
  );
}

const skeletonOf = (shape: string): string => shape.replace(/[~/\w][\w./-]*/g, 'w');

/** Text after a prompt's sign, or plain words after a coloured prompt. */
function seemsTypedAt(screen: Screen, shape: string): boolean {
  const [left] = screen.splitAtCursor();
  const cells = screen.cells(screen.cursorRow).slice(0, left.trimEnd().length);
  if (cells.at(-1)?.coloured && !/\w ?$/.test(shape)) return false;
  const followsSign = /[$#%❯»λ] +\S/u.test(shape) || (/> +\S/.test(shape) && !/[>$#%] ?$/.test(shape));
  return followsSign || (/\w *$/.test(shape) && !cells.at(-1)?.coloured && cells.some(({ coloured }) => coloured));
}

/** Enter at an empty prompt shows the same line again. A prompt of two lines leaves one between. */
const isRepeated = (screen: Screen, line: string, index: number): boolean =>
  /\W$/.test(line) &&
  screen.source.lines
    .slice(Math.max(0, index - 2), index)
    .some((above) => withoutDigits(above.trimEnd()) === withoutDigits(line.trimEnd()));
