import { shellQuote } from '../message/text.ts';
import { DRAFT, type Driver, IDLE, type Letter, RAW_TOO_LONG, type Reading, type Surroundings } from './driver.ts';
import { lineHolds, lineTaken } from './line.ts';
import { interactiveShell, labelOf, mainProgram } from './program.ts';
import type { Screen } from './screen.ts';
import { hasTextAfterCursor, judgePrompt } from './shell-prompt.ts';

/** Drives bash and zsh. */
export const shellDriver: Driver = {
  // Whatever else is in the foreground is a command that the shell waits for.
  isRunning: () => true,
  read,
  readsIn: (mode) => mode === 'raw',
  pack,
  holds: (screen, parcel, _, prompt) => lineHolds(screen, parcel, prompt) && !hasTextAfterCursor(screen),
  hasTaken: lineTaken,
  transcript: () => [],
  interrupt: { keys: ['C-c'], erase: [] },
  enterGapMs: 0,
  settleMs: 0,
  startMs: 0,
};

function read(screen: Screen, surroundings: Surroundings): Reading {
  const { foreground } = surroundings;
  if (foreground.length !== 1 || !interactiveShell(foreground[0])) {
    const running = mainProgram(foreground.filter((program) => !interactiveShell(program)));
    return {
      state: 'busy',
      rule: 'command-running',
      reason: `it is running ${running ? labelOf(running) : 'a command'}`,
    };
  }
  const { verdict, line } = judgePrompt(screen, surroundings);
  if (verdict === 'prompt') return { ...IDLE, prompt: line };
  if (verdict === 'draft') return DRAFT;
  const reason = 'its line is not the prompt that it was added with; at an empty prompt, add the worker again';
  return { state: 'unknown', rule: 'unfamiliar-prompt', reason };
}

function pack({ id, kind, body, jobPath }: Letter): ReturnType<Driver['pack']> {
  // The space keeps the line out of the history of those who ask for that.
  if (kind === 'task') return { id, form: 'bare', parts: [` sh ${asciiQuote(jobPath)}`], needs: 'job' };
  if (kind === 'raw') return body === undefined ? { refusal: RAW_TOO_LONG } : { id, form: 'bare', parts: [body] };
  return { refusal: `a shell takes only tasks and raw mail, and this is a ${kind}` };
}

/** A shell with no locale does not show other characters as they were typed. */
function asciiQuote(path: string): string {
  if (/^[ -~]*$/.test(path)) return shellQuote(path);
  const bytes = Buffer.from(path).toString('latin1');
  return `$'${bytes.replace(/[^\w./-]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}'`;
}
