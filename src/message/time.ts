import * as z from 'zod/mini';
import { duration } from './duration.ts';

const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)$/;
const ISO = z.union([z.iso.datetime({ local: true }), z.iso.datetime({ offset: true })]);

/** The moment that a text means to someone who says it at `now`. A time with no zone is local. */
export function resolveTime(text: string, now: number): number | undefined {
  if (text.startsWith('+')) {
    const { data } = duration.safeParse(text.slice(1));
    return data === undefined ? undefined : now + data;
  }
  const [, hours, minutes] = CLOCK.exec(text) ?? [];
  if (hours) {
    // By the calendar, since a day does not always have 24 hours.
    const on = (days: number): number => {
      const date = new Date(now);
      date.setDate(date.getDate() + days);
      return date.setHours(Number(hours), Number(minutes), 0, 0);
    };
    return on(0) > now ? on(0) : on(1);
  }
  const iso = text
    .toUpperCase()
    .replace(/^[\d-]{10}$/, '$&T00:00')
    .replace(' ', 'T')
    .replace(/T\d\d:\d\d(?!:)/, '$&:00')
    .replace(/(T[\d:.]+) ?([+-]\d\d):?(\d\d)?$/, (_, time, hour, minute = '00') => `${time}${hour}:${minute}`);
  return ISO.safeParse(iso).success ? Date.parse(iso) : undefined;
}

/** The latest time that a date can hold is the last that is told. */
export const isoTime = (ms: number): string => new Date(Math.min(ms, 8.64e15)).toISOString();
