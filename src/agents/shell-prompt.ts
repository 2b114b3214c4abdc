// A screen does not say where a shell's prompt ends and typing begins. So the prompt is learned when the worker is
// added, and one that has changed since is believed only if it looks like a prompt and nothing more.
import { basename } from 'node:path';
import stringWidth from 'string-width';
import type { Surroundings } from './driver.ts';
import { cursorLine, withoutDigits } from './line.ts';
import type { Screen } from './screen.ts';

const ENDS_IN_SIGN = /[$#%>❯➜➤»λ▶→] ?$/u;
const SIGN_THEN_TEXT = /[$#%>❯»] +\S|[$#%>❯»] {2}$/u;
/** The second prompt: `> ` in bash, `dquote> ` or `for then> ` in zsh. */
const CONTINUATION =
  /^((for|foreach|while|until|repeat|select|if|then|else|elif|case|function|subsh|cursh|array|[db]?quote|pipe|cmd\w+|heredoc|brace\w*|math\w*|cond) ?)*> $/;

type Verdict = 'prompt' | 'draft' | 'unsure';

export function judgePrompt(screen: Screen, surroundings: Surroundings): { verdict: Verdict; line: string } {
  const { before, index } = cursorLine(screen);
  const verdict = hasTextAfterCursor(screen) ? 'draft' : judgeLine(screen, before, index, surroundings);
  return { verdict, line: before };
}

/** What to remember of the prompt that a shell shows now. Undefined when something seems to be typed at it. */
export function learnPrompt(screen: Screen, directory: string): string | undefined {
  const { before, index } = cursorLine(screen);
  const isBare = !SIGN_THEN_TEXT.test(before) || endsStyled(screen) || isRepeated(screen, before, index);
  return isBare && !hasTextAfterCursor(screen) ? shapeOf(before, directory) : undefined;
}

/** zsh's right-hand prompt, set apart at the margin, is not text. */
export function hasTextAfterCursor(screen: Screen): boolean {
  const { after } = cursorLine(screen);
  const isRightPrompt = /^ {2}/.test(after) && screen.source.cursorX + stringWidth(after) >= screen.source.width - 2;
  return (after !== '' && !isRightPrompt) || Boolean(screen.rows[screen.cursorRow + 1]?.trim());
}

function judgeLine(screen: Screen, line: string, index: number, { learnedPrompt, directory }: Surroundings): Verdict {
  const shape = shapeOf(line, directory);
  if (shape === learnedPrompt) return 'prompt';
  if (CONTINUATION.test(line)) return 'draft';
  const extendsLearned = Boolean(learnedPrompt) && shape.startsWith(learnedPrompt as string);
  if (extendsLearned) return 'draft';
  if (isRepeated(screen, line, index)) return 'prompt';
  if (SIGN_THEN_TEXT.test(line) && !(learnedPrompt && sameSigns(shape, learnedPrompt))) return 'draft';
  // Output with no final newline runs into the prompt.
  return ENDS_IN_SIGN.test(line) ? 'prompt' : 'unsure';
}

const sameSigns = (a: string, b: string): boolean => signsOf(a) === signsOf(b);

const signsOf = (shape: string): string => (shape.match(/[$#%>❯»]( +|$)/gu) ?? []).join('') + shape.slice(-2);

/** A prompt less what changes by itself: the folder, the time, a counter. */
function shapeOf(line: string, directory: string): string {
  const isFolder = (word: string): boolean => {
    const path = word.replace(/^~/, '');
    return word === basename(directory) || (/^[~/]/.test(word) && directory.endsWith(path));
  };
  return withoutDigits(line.replace(/[~/\w][\w./-]*/g, (word) => (isFolder(word) ? '~' : word)));
}

/** Enter at an empty prompt shows the same line again. A prompt of two lines leaves one between. */
const isRepeated = (screen: Screen, line: string, index: number): boolean =>
  line.trim() !== '' &&
  !SIGN_THEN_TEXT.test(line) &&
  screen.source.lines
    .slice(Math.max(0, index - 2), index)
    .some((above) => withoutDigits(above.trimEnd()) === withoutDigits(line.trimEnd()));

/** Typed text has no colour, unless a plug-in highlights it; and that leaves a final space plain too. */
function endsStyled(screen: Screen): boolean {
  const [left] = screen.splitAtCursor();
  return ENDS_IN_SIGN.test(left) && screen.cells(screen.cursorRow)[left.trimEnd().length - 1]?.coloured === true;
}
