import stripAnsi from 'strip-ansi';
import { SwarmqError } from './errors.ts';
import { LIMITS, TOO_LARGE } from './limits.ts';

/** Reads bytes as a message's text, or names why they are none. */
export function decodeText(bytes: Uint8Array): string {
  if (bytes.length > LIMITS.messageBytes) throw new SwarmqError(TOO_LARGE);
  if (bytes.includes(0)) throw new SwarmqError('it is binary or UTF-16, not UTF-8 text', 'Save it as UTF-8.');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new SwarmqError('it is not UTF-8 text', 'Save it as UTF-8.');
  }
}

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

/** Drops blank lines before a body and white space after it. The first line keeps its indent. */
export function trimBody(text: string): string {
  const body = withLineFeeds(text).trimEnd();
  return body.slice(body.lastIndexOf('\n', body.length - body.trimStart().length) + 1);
}

/** Removes all that a terminal would act on, so that text can be pasted or printed. */
export const inert = (text: string): string => stripAnsi(withLineFeeds(text)).replace(/[^\P{Cc}\t\n]/gu, '');

export const oneLine = (text: string): string => inert(text).replace(/\s+/g, ' ').trim();

export const shellQuote = (word: string): string =>
  /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const withFinalNewline = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
