import { byPath } from '../message/frame.ts';
import { type Box, boxShows, findBox } from './box.ts';
import { DRAFT, type Driver, IDLE, type Letter, type PaneState, RAW_TOO_LONG, type Reading } from './driver.ts';
import type { Profile, Rule } from './profile.ts';
import { includesProgram, type Program } from './program.ts';
import { essence, type Screen } from './screen.ts';

/** Drives a coding agent by its profile. */
export function agentDriver(profile: Profile): Driver {
  const transcript = (screen: Screen): string[] => screen.rows.slice(0, findBox(screen, profile)?.top);
  return {
    isRunning: (foreground, bound) => includesProgram(foreground, bound) || runsAgent(foreground, profile),
    read: (screen) => read(screen, profile),
    readsIn: (mode) => mode === 'raw',
    pack: (letter) => pack(letter, profile),
    holds(screen, { parts }) {
      const box = findBox(screen, profile);
      return box !== undefined && boxShows(box, parts, profile);
    },
    hasTaken(screen, { parts }, _, kind) {
      const box = findBox(screen, profile);
      if (box?.isEmpty) return true;
      // A command can open a menu of its own. Any other dialog may have taken the Enter, so the echo must be seen.
      if (kind === 'raw') return box === undefined;
      const [start, end] = [essence(parts.join('')).slice(0, 40), essence(parts.join('')).slice(-60)];
      const said = essence(
        transcript(screen)
          .filter((_row, at) => box || !isInOldBox(screen, at, profile))
          .join(''),
      );
      return (said.includes(start) || said.includes(end)) && !essence(box?.text ?? '').includes(end);
    },
    transcript,
    dialect: profile.transcript,
    ...(profile.shell_escape && { shellEscape: profile.shell_escape }),
    enterGapMs: profile.paste.enter_gap_ms,
    settleMs: profile.paste.settle_ms,
  };
}

export const runsAgent = (foreground: Program[], { program }: Profile): boolean =>
  foreground.some(({ name, script }) => program.test(script ?? name));

const REASONS: Partial<Record<PaneState, string>> = {
  asking: 'it is asking a question; answer it in its pane',
  blocked: 'a dialog is open; answer it in its pane',
  busy: 'it is working',
  limited: 'it has reached a usage limit, or is signed out',
};

const UNKNOWN: Reading = {
  state: 'unknown',
  rule: 'no-rule',
  reason: 'its screen is not recognised; look at its pane',
};

function read(screen: Screen, profile: Profile): Reading {
  const box = findBox(screen, profile);
  const regions = regionsOf(screen, box);
  const rule = profile.rules.find(({ region, match }) => regions[region] && match.test(regions[region]));
  // No rule can make a pane idle that has no empty box.
  if (rule && rule.state !== 'idle')
    return { state: rule.state, rule: rule.name, reason: rule.reason ?? REASONS[rule.state] ?? rule.name };
  if (!box) return UNKNOWN;
  return box.isEmpty ? IDLE : DRAFT;
}

const DIALOG_ROWS = 14;

/** Rules see only these parts of the screen, so that words in the transcript decide nothing. */
function regionsOf(screen: Screen, box: Box | undefined): Partial<Record<Rule['region'], string>> {
  const { title } = screen.source;
  const rows = screen.rows.map((row, at) => (at < screen.top ? '' : row.trimEnd()));
  if (!box) return { title, dialog: rows.filter(Boolean).slice(-DIALOG_ROWS).join('\n') };
  const above = rows.slice(0, box.top);
  const status = above.slice(
    Math.max(
      0,
      above.findLastIndex((row) => /^\S/.test(row)),
    ),
  );
  return { title, footer: rows.slice(box.bottom + 1).join('\n'), status: status.join('\n') };
}

/** A box that has lost the cursor to a dialog still shows text that was not submitted. */
function isInOldBox({ rows }: Screen, index: number, { box }: Profile): boolean {
  const top = rows.findLastIndex((row, at) => at < index && box.top.test(row));
  return top !== -1 && box.prompt.test(rows[top + 1] ?? '');
}

function pack({ kind, body, frame, bodyPath }: Letter, { paste }: Profile): ReturnType<Driver['pack']> {
  if (kind === 'raw') return body === undefined ? { refusal: RAW_TOO_LONG } : { parts: [body] };
  const text = body ?? byPath(bodyPath);
  const needs = body === undefined && { needs: 'body' as const };
  const whole = `${frame.label} ${text}\n\n${frame.trailer}`;
  const isWrapped = paste.wraps && (whole.split('\n').length >= paste.wraps.lines || whole.length >= paste.wraps.chars);
  if (!isWrapped) return { parts: [whole], ...needs };
  // The model is told to distrust what is inside the wrapper, unless words outside it ask for that.
  const leadIn = kind === 'task' ? 'Please carry out what follows.' : 'Please take note of what follows.';
  return { parts: [`${frame.label} ${leadIn}\n`, text, `\n\n${frame.trailer}`], ...needs };
}
