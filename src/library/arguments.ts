// The checks that the command line makes as it parses. A caller in JavaScript has no types to make them.
import { duration } from '../message/duration.ts';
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
export function readTimeout(timeout: string | undefined): number | undefined {
  if (timeout === undefined) return undefined;
  const result = duration.safeParse(timeout);
  if (result.success) return result.data;
  throw new SwarmqError(`timeout must be ${result.error.issues[0]?.message}, not ${shown(String(timeout))}`);
}
