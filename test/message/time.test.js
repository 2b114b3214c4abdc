import { afterEach, expect, test, vi } from 'vitest';
import { resolveTime } from '../../src/message/time.ts';

afterEach(vi.unstubAllEnvs);

test.for([
  ['+1h30m', '2027-03-27T12:30:00Z'],
  ['13:00', '2027-03-27T12:00:00Z'],
  // The clocks go forward that night.
  ['9:00', '2027-03-28T07:00:00Z'],
  ['2027-04-01', '2027-03-31T22:00:00Z'],
  ['2027-04-01 09:00', '2027-04-01T07:00:00Z'],
  ['2027-04-01t09:00:30z', '2027-04-01T09:00:30Z'],
  ['2027-04-01T09:00-0500', '2027-04-01T14:00:00Z'],
  ['2027-04-01 09:00:00 +05:30', '2027-04-01T03:30:00Z'],
  ...['2027-02-30', '25:00', '2h', '+2', 'tomorrow', '04/01/2027', '1700000000'].map((text) => [text, undefined]),
])('at noon in Berlin, %s means %s', ([text, meant]) => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  expect(resolveTime(text, Date.parse('2027-03-27T11:00:00Z'))).toBe(meant && Date.parse(meant));
});
