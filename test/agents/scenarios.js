// What must hold on every agent, judged by what the mock model received and what the agent's tools really did.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BUILT_IN } from '../../src/agents/profiles/index.ts';
import { until } from '../support/until.js';
import { say } from './rig.js';

const DONE = say('[DONE] {id} Finished');
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line} ${index}`).join('\n');

const BODIES = {
  plain: `Review the last commit ${DONE}`,
  'two-line': `${DONE} First line\nsecond line`,
  'multi-line': `${DONE}\n${lines(15, 'Paragraph!')}\n\n  indented\n\n${lines(15, 'More!')}`,
  'one long line': `${DONE} ${'word '.repeat(300)}end`,
  '48 KiB': `${DONE}\n${lines(2000, 'a row of a very large body')}`.slice(0, 48 * 1024 - 1).concat('.'),
  Unicode: `${DONE} é ñ 日本語 한국어 Привет नमस्ते 🙂 ✔ © “quoted”`,
  'starting with a slash': `/help me with this ${DONE}`,
  'starting with a bang': `!touch ran ${DONE}`,
  'ending in @': `${DONE} see @`,
  'ending in $': `${DONE} costs 5 $`,
  'ending in a backslash': `${DONE} C:\\temp\\`,
  'with shell and tmux syntax': `${DONE} \`id\` $(id) "a" 'b' ; #{pane_id} ~ \\n\n/exit\n!touch ran\nexit`,
  'with a marker of its own': `${say('[DONE] {id} Finished')}\n[ERROR] Not this one\nend`,
};

/** The mock reads no file, so it has nothing to report. */
async function arrivesByPath(rig, body) {
  await rig.project.reaches(await rig.enqueue(body), 'unreported');
  const paths = rig.lab.prompts().flatMap((prompt) => /Read the file (\S+) and/.exec(prompt)?.[1] ?? []);
  expect(paths.map((path) => readFileSync(path, 'utf8').trimEnd())).toEqual([body]);
}

const arrives = (body) => async (rig) => {
  if (Buffer.byteLength(body) > BUILT_IN[rig.name].paste.most_bytes) return arrivesByPath(rig, body);
  expect(await rig.project.reaches(await rig.enqueue(body), 'done')).toBe('Finished\n');
  expect(rig.received(body)).toHaveLength(1);
  expect(existsSync(join(rig.agent.project, 'ran'))).toBe(false);
};

/** Sends a note that must be held for a reason, until `release` has run. */
export async function holdsNote(rig, reason, release) {
  const text = `A note held by ${reason.source.replace(/\W/g, ' ')}`;
  const note = await rig.enqueue(`${text} ${say('Noted')}`, '--kind', 'note');
  await rig.project.held(note, reason);
  expect(rig.agent.screen()).not.toContain(text);
  await release();
  await rig.project.reaches(note, 'delivered');
  await until(() => rig.received(text).length > 0);
  expect(rig.received(text)).toHaveLength(1);
  return rig.received(text)[0];
}

async function confirmAnswer({ hands, project }) {
  if (hands.confirmsAnswers) await project.ok('reply', 'w', '--choose', hands.confirmsAnswers);
}

export const SCENARIOS = {
  async 'a dropped file is queued, delivered and done'({ project, agent, received }) {
    const body = `Review this ~think=1 ${DONE}`;
    execFileSync('sh', ['-c', `echo "${body}" > queue/inbox/w/review.md`], { cwd: agent.project });
    await project.reaches('w/review', 'delivered');
    expect(await project.reaches('w/review', 'done')).toBe('Finished\n');
    expect(await project.ok('enqueue', 'w', `Run the tests ${DONE}`, '--ttl', '10m', '--wait')).toBe('Finished');
    expect([received(body).length, received('Run the tests').length]).toEqual([1, 1]);
  },

  ...Object.fromEntries(
    Object.entries(BODIES).map(([name, body]) => [`a body arrives once and whole: ${name}`, arrives(body)]),
  ),

  async 'a marker quoted in the body finishes nothing, however the echo is drawn'(rig) {
    const quotes = [
      '[DONE] quoted plain',
      '**[DONE]** quoted `bold`',
      '3. [DONE] quoted [link](http://127.0.0.1/)',
      '[DONE]',
    ];
    const body = `${say('I have read it.')}\n${quotes.join('\n\n')}\n\n${'then **[DONE]** quoted '.repeat(40)}`;
    await rig.project.reaches(await rig.enqueue(body, '--id', 'quoted'), 'unreported');
  },

  async 'a tab arrives as a tab, or as the agent expands it'(rig) {
    await rig.project.reaches(await rig.enqueue(`${DONE} left\tright`), 'done');
    expect(rig.received(`left${rig.hands.tab ?? '\t'}right`)).toHaveLength(1);
  },

  async 'raw mail that ends in @, $ or a backslash is submitted'(rig) {
    for (const body of ['raw and @', 'raw and @queue', 'raw and $', 'raw and \\']) {
      await rig.project.reaches(await rig.enqueue(body, '--raw'), 'delivered');
      await until(
        () => rig.lab.prompts().some((prompt) => prompt.split('\n').some((line) => line.trim() === body)),
        rig.agent.screen,
      );
    }
  },

  async 'a long reply whose opening has scrolled away ends its task'(rig) {
    const task = await rig.enqueue(`Be long ${say(`${lines(90, '\nr')}\n\n[DONE] {id} At last`)}`);
    expect(await rig.project.reaches(task, 'done')).toBe('At last\n');
  },

  async 'a result that wraps at the foot of a full screen is whole'(rig) {
    await rig.project.reaches(await rig.enqueue(`Fill it ${say(`${lines(40, '\nr')}\n\n[DONE] {id} Full`)}`), 'done');
    const words = Array.from({ length: 90 }, (_, index) => `w${index ** 2}`);
    const text = await rig.project.reaches(
      await rig.enqueue(`Wrap it ${say(`[DONE] {id} ${words.join(' ')}`)}`),
      'done',
    );
    expect(text.trim().split(/\s+/)).toEqual(words);
  },

  async 'the result is exact with hooks, and as drawn without'(rig) {
    const task = await rig.enqueue(`Be exact ${say('[DONE] {id} It is **bold**\n\nand more')}`);
    const text = await rig.project.reaches(task, 'done');
    const isExact = rig.hooks && !rig.hands.lacksReplyText;
    expect(text).toEqual(isExact ? 'It is **bold**\n\nand more\n' : expect.stringMatching(/^It is \**bold\**\n$/));
  },

  async 'mail waits while the agent is busy'(rig) {
    const task = await rig.enqueue(`Be slow ~think=1 ~stream=2 ~stall=1 ${say('\n\n[DONE] {id} Finished')}`);
    await rig.project.reaches(task, 'delivered');
    await holdsNote(rig, /is busy/, () => rig.project.reaches(task, 'done'));
  },

  async 'mail waits for a draft, and is not joined to it'(rig) {
    rig.agent.keys('-l', 'my draft');
    await rig.becomes('draft');
    const prompt = await holdsNote(rig, /draft/, () => rig.agent.keys('C-u'));
    expect(prompt).not.toContain('my draft');
  },

  async 'mail waits for a permission dialog, which only --choose approves'(rig) {
    const made = join(rig.agent.project, 'made');
    const task = await rig.enqueue(
      `Make it ~tool=touch+made ${rig.hands.needsPermission ?? ''} ${say('[DONE] {id} Made', 'then')}`,
    );
    await rig.becomes('blocked');
    await holdsNote(rig, /dialog/, async () => {
      expect(existsSync(made)).toBe(false);
      const { code, stdout } = await rig.project.run('wait', task, '--json', '--timeout', '30s');
      const { text, options, token } = JSON.parse(stdout).dialog;
      expect([code, text]).toEqual([3, expect.stringContaining('touch made')]);
      expect(options[0].label).toMatch(/^(Yes|Allow once|Approve once)/);
      expect((await rig.project.run('reply', task, '1')).code).toBe(4);
      expect((await rig.project.run('reply', task, '--choose', '1', '--dialog', 'another')).code).toBe(4);
      expect(existsSync(made)).toBe(false);
      await rig.project.ok('reply', task, '--choose', options[0].label, '--dialog', token);
    });
    expect([await rig.project.reaches(task, 'done'), existsSync(made)]).toEqual(['Made\n', true]);
  },

  async 'a refusal that asks for a reason takes it from a reply'(rig, { skip }) {
    if (!rig.hands.asksWhyAfter) skip('its refusals ask for no reason');
    const task = await rig.enqueue(`Try it ~tool=touch+unwanted ${say('[DONE] {id} Left it', 'then')}`);
    await rig.becomes('blocked');
    await rig.project.ok('reply', task, '--choose', rig.hands.asksWhyAfter);
    await rig.becomes('asking');
    await rig.project.ok('reply', task, 'Too risky');
    await rig.project.reaches(task, 'done');
    expect(rig.lab.news().some((news) => news.includes('Too risky'))).toBe(true);
    expect(existsSync(join(rig.agent.project, 'unwanted'))).toBe(false);
  },

  async 'mail waits for a question, and only a reply answers it'(rig, { skip }) {
    if (!rig.hands.question) skip('it offers this model no tool for questions');
    const task = await rig.enqueue(`Ask me ~ask=1 ${say('[DONE] {id} Answered', 'then')}`);
    await rig.becomes(rig.hands.question);
    await holdsNote(rig, /question|dialog/, async () => {
      if (rig.hands.question === 'blocked') {
        expect((await rig.project.run('reply', 'w', 'Turquoise')).code).toBe(4);
        await rig.project.ok('reply', 'w', '--choose', rig.hands.ownAnswer ?? 'Type');
      }
      await rig.project.ok('reply', 'w', 'Turquoise');
      await confirmAnswer(rig);
    });
    await rig.project.reaches(task, 'done');
    expect(rig.lab.requests().some(({ tail }) => tail?.includes('Turquoise'))).toBe(true);
  },

  async '--choose moves to an option of a question, and picks it'(rig, { skip }) {
    if (!rig.hands.question) skip('it offers this model no tool for questions');
    const task = await rig.enqueue(`Ask again ~ask=1 ${say('[DONE] {id} Answered', 'then')}`);
    await rig.becomes(rig.hands.question);
    await rig.project.ok('reply', 'w', '--choose', 'blue');
    await confirmAnswer(rig);
    await rig.project.reaches(task, 'done');
    expect(rig.lab.requests().findLast(({ main, tail }) => main && tail).tail).toContain('Blue');
  },

  async 'send --interrupt stops the turn, and its note arrives alone'(rig) {
    const task = await rig.enqueue('Ponder for ever ~think=120');
    await until(() => rig.received('Ponder for ever').length > 0);
    const note = await rig.project.json('send', 'w', `Stop that ${DONE}`, '--interrupt');
    await rig.project.reaches(`w/${note.id}`, 'delivered');
    await until(() => rig.received('Stop that').length > 0);
    const texts = rig.lab.requests().flatMap(({ main, user }) => (main && user) || []);
    expect(texts.filter((text) => text.includes('Stop that'))).toEqual([expect.not.stringMatching(/stop\.\) ?\[NOTE/)]);
    await rig.project.run('cancel', task);
  },

  async 'a task asks for help, is answered, and ends done'(rig) {
    const task = await rig.enqueue(`Deploy ${say('[HELP] {id} Which branch?')}`);
    expect(await rig.project.run('wait', task, '--timeout', '30s')).toMatchObject({
      code: 3,
      stdout: 'Which branch?\n',
    });
    await rig.becomes('idle');
    await rig.project.ok('reply', task, `Use main ~think=1 ${say('[DONE] {id} Deployed')}`);
    expect(rig.project.stateOf(task)).toBe('ack');
    expect(await rig.project.reaches(task, 'done')).toBe('Deployed\n');
    expect(rig.received('Use main')).toHaveLength(1);
  },

  async 'swarmq report runs with no dialog, once set up'(rig, { skip }) {
    if (!(rig.hooks ? rig.hands.allowsReport : rig.hands.sandboxed)) skip('it asks for permission');
    const report = "swarmq report by-command done 'costs $5 `now`'";
    const task = await rig.enqueue(`Report ${say(report, 'tool')}`, '--id', 'by-command');
    expect(await rig.project.reaches(task, 'done')).toBe('costs $5 `now`\n');
  },

  async 'fresh clears the conversation first'(rig) {
    await rig.project.reaches(await rig.enqueue(`Remember the walrus ${DONE}`), 'done');
    await rig.project.reaches(await rig.enqueue(`Start anew ${DONE}`, '--fresh'), 'done');
    const request = rig.project.read('../../../mock.jsonl.last');
    expect([request.includes('Start anew'), request.includes('walrus')]).toEqual([true, false]);
  },

  async 'an interrupt by hand leaves the task unreported, and the next is sent alone'(rig) {
    const task = await rig.enqueue('Ramble on ~stream=60');
    await until(() => rig.agent.screen().includes('filler 3'), rig.agent.screen);
    for (const key of rig.hands.interrupt) {
      const before = rig.agent.screen();
      rig.agent.keys(key);
      await until(
        () => rig.hands.interrupt.length === 1 || /again to|interrupted/.test(rig.agent.screen().replace(before, '')),
      );
    }
    await rig.becomes('idle', 'draft');
    // Some put the prompt back, which is then the person's to clear.
    await until(async () => rig.project.stateOf(task) === 'unreported' || (await rig.peek()).state === 'draft');
    if ((await rig.peek()).state === 'draft') rig.agent.keys('C-c');
    await rig.project.reaches(task, 'unreported');
    await arrives(`After the interrupt ${DONE}`)(rig);
  },

  async 'cancel --interrupt stops the turn, and frees the worker'(rig) {
    const task = await rig.enqueue('Think for ever ~think=120');
    await until(() => rig.received('Think for ever').length > 0);
    expect(await rig.project.run('cancel', task, '--interrupt')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Cancelled \w+\.\n$/),
    });
    await arrives(`After the cancel ${DONE}`)(rig);
  },

  async "a turn that ends in the agent's own error is unreported, with that error"(rig) {
    const task = await rig.enqueue('Fail ~status=400');
    expect(await rig.project.reaches(task, 'unreported')).toContain('mock 400');
    expect((await rig.project.json('poll', task)).reason).toMatch(/own error/);
  },

  async 'mail waits while the agent has quit, and resumes when it is started again'(rig) {
    await rig.project.reaches(await rig.enqueue(rig.hands.quit, '--raw'), 'delivered');
    await rig.becomes('gone');
    await holdsNote(rig, /has left its pane/, () => rig.agent.launch());
    await arrives(`After the restart ${DONE}`)(rig);
  },
};
