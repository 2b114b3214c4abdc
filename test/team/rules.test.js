import { expect, test } from 'vitest';
import { profileSchema } from '../../src/agents/profile.ts';
import { BUILT_IN } from '../../src/agents/profiles/index.ts';
import { readCommand } from '../../src/team/command.ts';
import { nextStep, pauseAfter } from '../../src/team/next-step.ts';
import { dueSlot } from '../../src/team/slots.ts';

const NOW = 10_000_000;
const member = { name: 'w', run: 'claude' };
const RUN = { phase: 'running', member, process: { server: 's' }, failures: 0, startedAt: NOW };
const ALIVE = { now: NOW, mode: 'up', member, pane: {}, server: 's', hasTask: false };

test.for([
  ['it runs', {}, {}, undefined],
  ['it has never run', { pane: undefined }, undefined, 'start'],
  ['its start was cut short', { pane: undefined }, { phase: 'starting', process: undefined }, 'start'],
  ['it is coming up', {}, { phase: 'starting' }, 'bind'],
  ['it has failed', { pane: { status: 1 } }, {}, 'crash'],
  ['tmux is another server', { pane: undefined, server: 'other' }, {}, 'crash'],
  ['it has just exited with 0', { pane: { status: 0 } }, {}, 'leftAt'],
  ['that may be a shutdown', { pane: { status: 0 } }, { leftAt: NOW - 2999 }, undefined],
  ['that was a shutdown', { pane: undefined, server: undefined }, { leftAt: NOW - 1000 }, 'crash'],
  ['a person closed its pane', { pane: undefined }, { leftAt: NOW - 3000 }, 'phase'],
  ['it has quit', { pane: undefined, server: undefined }, { phase: 'quit' }, undefined],
  ['its pause is not over', {}, { phase: 'waiting', dueAt: NOW + 1 }, undefined],
  ['its pause is over', {}, { phase: 'waiting', dueAt: NOW }, 'start'],
  ['the clock has gone back', {}, { phase: 'waiting', dueAt: NOW + 3_600_000 }, 'start'],
  ['it has changed', { member: { ...member, run: 'codex' } }, {}, 'drainingAt'],
  ['it has left, with a task', { member: undefined, hasTask: true }, { drainingAt: 0 }, undefined],
  ['it has left, with none', { member: undefined }, { drainingAt: 0 }, 'stop'],
  ['it has left, and is stopped', { member: undefined }, { phase: 'stopped' }, 'forget'],
  ['the team is down', { mode: 'down', hasTask: true }, {}, 'stop'],
  ['it crashed as the team drains', { mode: 'draining', hasTask: true }, { phase: 'waiting', dueAt: 0 }, 'start'],
  ['it has run for ten minutes', {}, { failures: 3, startedAt: NOW - 600_000 }, 'failures'],
])('the step for a worker when %s', ([, standing, run, expected]) => {
  const step = nextStep({ ...ALIVE, ...standing, run: run && { ...RUN, ...run } });
  expect(step?.change ? Object.keys(step.change)[0] : step?.type).toBe(expected);
});

test('the pause after a failure doubles from a second to five minutes', () => {
  expect([1, 2, 3, 9, 10, 2000].map(pauseAfter)).toEqual([1000, 2000, 4000, 256_000, 300_000, 300_000]);
});

const PROFILES = new Map(Object.entries(BUILT_IN).map(([name, data]) => [name, profileSchema.parse(data)]));

test.for([
  ['claude --permission-mode acceptEdits', {}, 'claude', 'yes'],
  ['cd app && A=1 /opt/bin/codex 2>log', {}, 'codex', 'yes'],
  ['npx @anthropic-ai/claude-code', {}, 'claude', 'through-wrapper'],
  ['npx -y @google/gemini-cli@latest', {}, 'gemini', 'through-wrapper'],
  ['npx @openai/codex@0.177.3', {}, 'codex', 'through-wrapper'],
  ['./start.sh', { agent: 'qwen' }, 'qwen', 'through-wrapper'],
  ['./start.sh', {}, undefined, 'no'],
  ['claude --continue', {}, 'claude', 'no'],
  ['claude --append-system-prompt "never use --resume"', {}, 'claude', 'yes'],
  ['codex resume --last', {}, 'codex', 'no'],
  ['ssh -t box claude', {}, 'claude', 'no'],
  ['ssh -t pi claude', { agent: 'claude' }, 'claude', 'no'],
  ['claude --add-dir /home/pi', {}, 'claude', 'yes'],
  ['claude # a comment', { agent: 'claude' }, 'claude', 'no'],
  ['claude; echo bye', { agent: 'claude' }, 'claude', 'no'],
  ['bash', { agent: 'shell' }, 'shell', 'no'],
])('`%s` with %j runs %s, and resumes: %s', ([line, given, agent, resumes]) => {
  expect(readCommand(line, given, PROFILES)).toMatchObject({ agent, resumes });
});

test.for(['ssh -t pi@raspberrypi claude', 'sudo -u pi claude', './start.sh /home/pi claude'])(
  '`%s` names two agents, so neither is guessed',
  (line) => expect(() => readCommand(line, {}, PROFILES)).toThrow(/both pi and claude.*"agent: NAME"/),
);

/** The days on which it fires, when a watcher looks every so many minutes. */
function fired(times, from, hours, everyMinutes) {
  const slots = [Date.parse(from)];
  for (let minutes = 0; minutes <= hours * 60; minutes += everyMinutes) {
    const slot = dueSlot(times, slots.at(-1), slots[0] + minutes * 60_000);
    if (slot !== undefined) slots.push(slot);
  }
  return slots.slice(1).map((slot) => new Date(slot).toLocaleDateString('en-CA', { timeZone: times.timezone }));
}

test.for([
  ['Europe/Berlin', '2027-03-27', ['2027-03-28', '2027-03-29']],
  ['Europe/Berlin', '2027-10-30', ['2027-10-31', '2027-11-01']],
  ['America/New_York', '2027-03-13', ['2027-03-14', '2027-03-15']],
  ['America/New_York', '2027-11-06', ['2027-11-07', '2027-11-08']],
])('02:30 fires once a day in %s as the clocks change after %s', ([timezone, day, days]) => {
  for (const minutes of [20, 97])
    expect(fired({ cron: '30 2 * * *', timezone }, `${day}T12:00Z`, 48, minutes)).toEqual(days);
});

test('of many missed slots the latest is due, and none is while the clock is behind', () => {
  const times = { cron: '*/2 * * * * *', timezone: 'UTC' };
  expect([NOW, NOW + 999, NOW + 1999].map((now) => dueSlot(times, 0, now))).toEqual([NOW, NOW, NOW]);
  expect(dueSlot(times, NOW, NOW - 60_000)).toBeUndefined();
});
