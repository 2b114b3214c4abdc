// With nobody there, swarmq sees an unattended worker's task through.
import { describe, expect } from 'vitest';
import { crashing } from '../support/crash-steps.js';
import { accepted, ended, hook } from '../support/hook.js';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

const FINISH = { notice: '', followUp: '[DONE] {id} finished' };
const OVERLOADED = '∷ API Error: 529 overloaded';

function unattended(world, behaviour, ...flags) {
  world.write(world.path('swarmq.yaml'), world.read('swarmq.yaml').replace('after: 2s', 'after: 400ms'));
  return world.agent('w', { height: 60, flags: ['--unattended', ...flags], ...behaviour });
}

const ownReplies = (agent) => agent.submitted().filter((text) => text.includes('automatic message from swarmq'));
const bodies = (agent) => agent.submitted().filter((text) => text.includes('Do the job'));

async function start(world, options) {
  await world.watchWarm();
  await world.enqueue('w', 'Do the job', { id: 'job', ...options });
}

describe('a turn with no report', () => {
  test('gets a reminder, and the next task waits for the report', async ({ world }) => {
    const agent = await unattended(world, { reply: 'All set.', followUp: '[DONE] {id} finished' });
    await start(world);
    await world.enqueue('w', 'Another', { id: 'next' });
    expect(await world.run('wait', 'job')).toMatchObject({ code: 0, stdout: 'finished\n' });
    await world.reaches('w/next', 'done');
    expect(agent.submitted().map((text) => text.split(' ')[0])).toEqual(['[TASK]', '[REPLY]', '[TASK]', '[REPLY]']);
    expect([bodies(agent).length, world.list({ kind: 'reply' })[0].from]).toEqual([1, 'swarmq']);
    expect(await world.ok('log')).toMatch(/w\/job +its turn ended with no report, so swarmq asked for one \(1 of 2\)/);
  });

  test('is unreported once the reminders have run out', async ({ world }) => {
    const agent = await unattended(world, { reply: 'All set.', followUp: 'As I said.' }, '--reminders', '3');
    await start(world);
    await world.reaches('w/job', 'unreported');
    expect([ownReplies(agent).length, (await world.poll('job')).reason]).toEqual([
      3,
      expect.stringMatching(/after 3 reminders/),
    ]);
  });

  test.for([
    ['interrupted it', (_, agent) => agent.order({ say: 'Half\n⎿  Interrupted', busy: false })],
    [
      'typed into it',
      async (world, agent) => {
        await agent.order({ busy: false, input: 'hm' });
        await until(() => world.read('store/hooks/job')?.includes('typed'));
        await agent.order({ input: '' });
      },
    ],
    [
      'began another',
      async (world, agent) => {
        world.keys(agent.pane, 'My own words', 'Enter');
        await until(() => agent.submitted().length === 2);
        await agent.order({ say: 'Very well.', busy: false });
      },
    ],
    [
      'began another, which only a hook shows',
      async (world, agent) => {
        for (const payload of [accepted(agent.submitted()[0]), accepted('My own words'), ended('Very well.')])
          hook(world, payload);
        await agent.order({ busy: false });
      },
    ],
  ])('gets none when a person %s', async ([, act], { world }) => {
    const agent = await unattended(world, { reply: null });
    await start(world);
    await world.reaches('w/job', 'delivered');
    await act(world, agent);
    await world.reaches('w/job', 'unreported');
    expect(world.list({ kind: 'reply' })).toEqual([]);
  });

  test('is not silent while work that it began runs in the background', async ({ world }) => {
    const agent = await unattended(world, { reply: null });
    await start(world);
    await world.reaches('w/job', 'delivered');
    hook(world, accepted(agent.submitted()[0]));
    hook(world, ended('It is running.', { background_tasks: [{ id: 'b1' }] }));
    await agent.order({ busy: false });
    expect((await world.run('wait', 'job', '--timeout', '2s')).code).toBe(124);
    hook(world, accepted('<task-notification>b1 has ended</task-notification>'));
    hook(world, ended('[DONE] job at last', { background_tasks: [] }));
    expect([await world.reaches('w/job', 'done'), ownReplies(agent)]).toEqual(['at last\n', []]);
  });

  test('is not silent while only its screen tells of such work, and its hooks do not', async ({ world }) => {
    const agent = await unattended(world, { reply: null, followUp: '[DONE] {id} finished' });
    await start(world);
    await world.reaches('w/job', 'delivered');
    hook(world, accepted(agent.submitted()[0]));
    await agent.order({ busy: false, footer: '  ⏵⏵ accept edits on · 1 shell' });
    hook(world, ended('It is running.'));
    expect((await world.run('wait', 'job', '--timeout', '3s')).code).toBe(124);
    expect(ownReplies(agent)).toEqual([]);
    await agent.order({ footer: '  ⏵⏵ accept edits on' });
    expect([await world.reaches('w/job', 'done'), ownReplies(agent).length]).toEqual(['finished\n', 1]);
  });
});

test('after an API error the task holds its worker, and is told to go on after a pause', async ({ world }) => {
  const agent = await unattended(world, { script: [{ notice: OVERLOADED }, FINISH] });
  await start(world);
  await world.enqueue('w', 'Another', { id: 'next' });
  await until(async () => /529 overloaded.*go on at .*\(1 of 5\)/.test((await world.poll('job')).reason));
  expect([world.stateOf('w/job'), agent.submitted().length]).toEqual(['delivered', 1]);
  await world.reaches('w/next', 'done');
  expect([world.stateOf('w/job'), ownReplies(agent)]).toEqual(['done', [expect.stringContaining('API error')]]);
  // Some agents forget a prompt that failed.
  const [, file] = /queue\/(store\/bodies\/\S+)/.exec(ownReplies(agent)[0]);
  expect([bodies(agent).length, world.read(file)]).toEqual([1, expect.stringMatching(/^\[TASK] job Do the job\n/)]);
});

describe('a deadline', () => {
  test.for([
    ['a turn', { reply: null }],
    ['a dialog', { reply: null, closesOnEscape: true }],
  ])('stops %s, so that the next task can start', async ([what, behaviour], { world }) => {
    const agent = await unattended(world, behaviour, '--deadline', '2s');
    await start(world);
    await world.reaches('w/job', 'delivered');
    await agent.order({ reply: '[DONE] {id} finished', dialog: what === 'a dialog' });
    await world.enqueue('w', 'Another', { id: 'next' });
    await world.reaches('w/next', 'done');
    expect(await world.poll('job')).toMatchObject({
      state: 'unreported',
      reason: expect.stringMatching(/deadline of 2s/),
    });
    expect(agent.choices()).toEqual([]);
  });

  test("that passed with no watcher spares a person's turn", async ({ world }) => {
    const agent = await unattended(world, { reply: null }, '--deadline', '2s');
    await world.watch();
    await world.enqueue('w', 'Do the job', { id: 'job' });
    await world.reaches('w/job', 'delivered');
    await world.stop();
    hook(world, accepted(agent.submitted()[0]));
    hook(world, accepted('Never mind, do this'));
    expect((await world.run('wait', 'job')).code).toBe(5);
    await world.watch();
    await until(() => world.read('store/stopped/w'));
    expect(agent.input()).not.toMatch(/\r./s);
  });

  test('stops the turn once its pane has left copy mode', async ({ world }) => {
    const agent = await unattended(world, { reply: null }, '--deadline', '2s');
    await start(world);
    await world.reaches('w/job', 'delivered');
    world.tmux('copy-mode', '-t', agent.pane);
    await world.enqueue('w', 'Another', { id: 'next' });
    await world.held('next', /is being stopped.*copy mode/);
    world.tmux('send-keys', '-X', '-t', agent.pane, 'cancel');
    await until(() => agent.submitted().length === 2);
  });

  test('stops a script, whose end is then no report', async ({ world }) => {
    await world.bind('w', world.open(['env', 'PS1=$ ', 'bash', '--norc']), '--agent', 'shell', '--unattended');
    await world.watchWarm();
    await world.enqueue('w', 'echo begun; sleep 999', { id: 'job', deadline: '1s' });
    expect(await world.complete('w', 'echo next')).toBe('next\n');
    expect(await world.poll('job')).toMatchObject({ state: 'unreported', text: expect.stringContaining('begun') });
  });

  test('stands still while the worker is at a usage limit', async ({ world }) => {
    const script = [{ notice: "  ⎿  You've hit your limit · resets in 5 seconds" }, FINISH];
    await unattended(world, { script }, '--deadline', '4s');
    await start(world);
    expect(await world.run('wait', 'job')).toMatchObject({ code: 0, stdout: 'finished\n' });
  });
});

describe('what nobody answers', () => {
  const DIALOG = { dialog: true, choosable: true, closesOnEscape: true };

  test.for([
    ['a dialog', DIALOG, ['\x1b']],
    ['a question', { ...DIALOG, question: true }, ['\x1b']],
    ['[HELP]', { say: '[HELP] {id} Which branch?', busy: false }, []],
  ])('%s is declined, and the task goes on', async ([, asking, keys], { world }) => {
    const agent = await unattended(world, { reply: null, ...FINISH }, '--decline-after', '500ms');
    await start(world);
    await world.reaches('w/job', 'delivered');
    await agent.order(asking);
    await world.reaches('w/job', 'done');
    expect([agent.answers(), agent.choices(), ownReplies(agent)]).toEqual([
      keys,
      [],
      [expect.stringMatching(/Nobody (is|was) there/)],
    ]);
  });

  test('a task that keeps asking is unreported after five times', async ({ world }) => {
    const asks = '[HELP] {id} Which?';
    const agent = await unattended(world, { reply: asks, followUp: asks, height: 120 }, '--decline-after', '100ms');
    await start(world);
    await world.reaches('w/job', 'unreported');
    expect([ownReplies(agent).length, (await world.poll('job')).reason]).toEqual([
      5,
      'it asked again after 5 declines',
    ]);
  });

  test.for([
    ['a dialog that is no request', { asks: 'Trust this folder?' }, ['--decline-after', '100ms']],
    ['any dialog, unless that was asked for', {}, []],
  ])('%s is left open', async ([, dialog, flags], { world }) => {
    const agent = await unattended(world, { reply: null }, ...flags);
    await start(world);
    await world.reaches('w/job', 'delivered');
    await agent.order({ ...DIALOG, ...dialog });
    expect([(await world.run('wait', 'job', '--final', '--timeout', '2s')).code, agent.answers()]).toEqual([124, []]);
  });
});

describe('a worker that delegates and ends its turn', () => {
  const delegate = (world, to) => world.enqueue(to, 'The part', { id: 'child', from: 'w', notify: true });

  test("gets the child's result before any other task", async ({ world }) => {
    const parent = await unattended(world, { reply: null, ...FINISH });
    const helper = await world.agent('helper', { reply: null });
    await start(world);
    await world.reaches('w/job', 'delivered');
    await world.enqueue('w', 'Another', { id: 'next', priority: 'high' });
    await delegate(world, 'helper');
    await parent.order({ say: 'Handed out.', busy: false, reply: '[DONE] {id} too' });
    expect(await world.reaches('w/job', 'wait')).toMatch(/waits for what it handed out: child/);
    await world.reaches('helper/child', 'delivered');
    await helper.order({ say: '[DONE] {id} the answer is 42', busy: false });
    await world.reaches('w/next', 'done');
    expect(world.stateOf('w/job')).toBe('done');
    expect(parent.submitted().slice(1)).toEqual([expect.stringContaining('is 42'), expect.stringContaining('Another')]);
  });

  test('is told at once if only waiting workers could take the child', async ({ world }) => {
    const parent = await unattended(world, { reply: null, followUp: '[ERROR] {id} nobody to ask' });
    await start(world);
    await world.reaches('w/job', 'delivered');
    await delegate(world, 'w');
    await parent.order({ busy: false });
    await world.reaches('w/job', 'error');
    expect(ownReplies(parent)).toEqual([expect.stringMatching(/No worker can take .*child/)]);
  });
});

test.for([
  ['before it is recorded', 'before', 'writeFileSync .*\\n.*"type":"intervention"'],
  ['once it is recorded', 'after', 'writeFileSync .*\\n.*"type":"intervention"'],
  ['once its reply is made', 'after', 'linkSync .*/open/swarmq-'],
  ['once its reply is delivered', 'after', 'renameSync .*/swarmq-\\w+\\.delivered$'],
])('a kill of the watcher repeats no reminder: %s', async ([, when, step], { world }) => {
  const agent = await unattended(world, { reply: 'All set.', followUp: 'As I said.' });
  const watcher = await world.watch(crashing(when, step));
  await world.enqueue('w', 'Do the job', { id: 'job' });
  expect((await watcher.done).signal).toBe('SIGKILL');
  await world.watch();
  await world.reaches('w/job', 'unreported');
  expect([bodies(agent).length, ownReplies(agent).length, new Set(ownReplies(agent)).size]).toEqual([1, 2, 2]);
});

test.for([
  ['before the key', 'after', 'writeFileSync .*\\n.*"type":"intervention"'],
  ['after the key', 'before', 'renameSync .*/choices/w$'],
])('a kill of the watcher declines once: %s', async ([, when, step], { world }) => {
  const agent = await unattended(world, { reply: null, closesOnEscape: true, ...FINISH }, '--decline-after', '100ms');
  const watcher = await world.watch(crashing(when, step));
  await world.enqueue('w', 'Do the job', { id: 'job' });
  await world.reaches('w/job', 'delivered');
  await agent.order({ dialog: true });
  expect((await watcher.done).signal).toBe('SIGKILL');
  await world.watch();
  await world.reaches('w/job', 'done');
  expect([agent.answers(), ownReplies(agent).length]).toEqual([['\x1b'], 1]);
});

test('a worker that is bound as before gets none of this, and an edit of the queue cannot change that', async ({
  world,
}) => {
  const agent = await world.agent('w', { reply: 'All set.', ...FINISH });
  await start(world);
  await world.reaches('w/job', 'unreported');
  world.write(
    world.path('swarmq.yaml'),
    world.read('swarmq.yaml').replace('    agent:', '    unattended: true\n    agent:'),
  );
  await world.enqueue('w', 'Another', { id: 'next' });
  expect([(await world.status()).workers[0].state, ownReplies(agent)]).toEqual(['gone', []]);
});

test('the flags are checked, and kept in the command that binds the worker again', async ({ world }) => {
  const pane = world.open(['bash', '--norc']);
  await expect(world.bind('w', pane, '--agent', 'shell', '--deadline', '5')).rejects.toThrow(
    /--deadline must be a duration/,
  );
  await world.bind('w', pane, '--agent', 'shell', '--deadline', '1h', '--reminders', '0');
  expect((await world.status()).workers[0].rebind).toMatch(/--unattended --reminders 0 --deadline 1h$/);
});
