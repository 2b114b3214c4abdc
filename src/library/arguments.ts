// The checks that the command line makes as it parses. A caller in JavaScript has no types to make them.
import { readDuration } from '../message/duration.ts';
import { SwarmqError, shown } from '../message/errors.ts';
import { LIMITS, TOO_LARGE } from '../message/limits.ts';
import { isReport, REPORTS, type Report } from '../message/states.ts';
import { trimBody } from '../message/text.ts';

export function readText(text: unknown): string {
  if (typeof text !== 'string') throw new SwarmqError(`the text must be a string, not ${typeof text}`);
  if (Buffer.byteLength(text) > LIMITS.messageBytes) throw new SwarmqError(TOO_LARGE);
  return trimBody(text);
}

export function readReport(state: string): Report {
  if (isReport(state)) return state;
  throw new SwarmqError(`state must be one of ${REPORTS.join(', ')}, not ${shown(String(state))}`);
}

/** Milliseconds. */
export const readTimeout = (timeout: string | undefined): number | undefined =>
  timeout === undefined ? undefined : readDuration('timeout', timeout);
