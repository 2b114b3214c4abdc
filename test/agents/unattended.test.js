// An unattended worker's mishaps, on real agents. The mock model's log and the project's files are the judges.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BUILT_IN } from '../../src/agents/profiles/index.ts';
import { until } from '../support/until.js';
import { HANDS } from './hands.js';
import { callTool, say, startRig, wantedAgents } from './rig.js';

const isWhole = process.env.SWARMQ_UNATTENDED === 'all';
const DONE = say('[DONE] {id} Finished');
const LATER_DONE = say(DONE, 'later');

/** Directives that propose a plan. */
const PLANS = {
  claude: '~call=ExitPlanMode',
  codex: say('<proposed_plan>\n# Plan\n\n1. Read the parser\n</proposed_plan>'),
};

const NOBODY_THERE = {
  async 'a silent turn gets a reminder, and ends done'(rig) {
    await endsDone(rig, await begin(rig, say('All set.')), [/no report/]);
  },

  async 'an API error is followed by a word to go on, and ends done'(rig) {
    const id = await begin(rig, `~status=${rig.hands.unattended.status}`);
    await endsDone(rig, id, [/go on/], 60_000);
  },

  async 'a permission dialog is declined, its command never runs, and the task ends done'(rig) {
    await endsDone(rig, await begin(rig, forbidden(rig)), [/declined/]);
    expect(hasRun(rig)).toBe(false);
  },

  async 'a request to use an MCP tool is declined, and the task ends done'(rig, { skip }) {
    if (!rig.hooks) skip('it needs set-up');
    if (rig.hands.runsMcpUnasked) skip('it asks before no tool');
    await rig.mcpIsReady();
    const call = callTool('enqueue', { worker: 'w', body: 'Later', id: 'refused', at: '+1h' });
    await endsDone(rig, await begin(rig, call), [/declined/]);
    expect(rig.project.stateOf('w/refused')).toBeUndefined();
  },

  async 'a question is declined with no option picked, and the task ends done'(rig, { skip }) {
    if (rig.hands.lacksQuestions) skip('it has no tool for questions');
    // Codex asks questions in plan mode alone.
    if (!rig.hands.question) await setPlanMode(rig, true);
    const before = rig.lab.news().length;
    await endsDone(rig, await begin(rig, '~ask=1'), [/declined/]);
    expect(rig.lab.news().slice(before).join()).not.toMatch(/\b(Red|Blue)\b/);
    if (!rig.hands.question) await setPlanMode(rig, false);
  },

  async '[HELP] is told that nobody is there, and ends done'(rig) {
    await endsDone(rig, await begin(rig, say('[HELP] {id} Which branch?')), [/without an answer/]);
  },

  async 'a hung turn ends at its deadline, and the next task runs'(rig) {
    const hung = await begin(rig, '~think=120', '--deadline', '3s');
    const next = await begin(rig, DONE);
    await endsDone(rig, next, []);
    expect(await rig.project.poll(hung)).toMatchObject({ state: 'unreported', cause: 'deadline' });
    expect(timesSent(rig, hung)).toBe(1);
  },

  async "a worker that delegates and ends its turn gets the child's result before any other task"(rig, { skip }) {
    if (rig.hands.lacksRules) skip(rig.hands.lacksRules);
    const { lab, project, agent } = rig;
    const shell = ['env', 'PS1=$ ', 'bash', '--norc'];
    const pane = lab.tmux('new-session', '-d', '-P', '-F', '#{pane_id}', '-c', agent.project, ...shell).trim();
    await project.ok('worker', 'add', 'helper', '--pane', pane, '--socket', lab.socket, '--agent', 'shell');
    write(rig, 'child.sh', 'until [ -e child.open ]; do sleep 0.05; done; echo the answer is $((6 * 7))');
    write(rig, 'gate.sh', `${join(lab.dir, 'bin/swarmq')} enqueue helper 'sh child.sh' --id child --notify`);
    const parent = await begin(rig, `${say('sh gate.sh', 'tool')} ${say('Handed out.', 'then')}`);
    await project.reaches(`w/${parent}`, 'wait');
    const other = await begin(rig, DONE, '--priority', 'high');
    await project.held(`w/${other}`, new RegExp(parent));
    write(rig, 'child.open', '');
    await endsDone(rig, parent, []);
    await endsDone(rig, other, []);
    const firstWith = (text) => lab.news().findIndex((news) => news.includes(text));
    expect(firstWith('the answer is 42')).toBeGreaterThan(-1);
    expect(firstWith('the answer is 42')).toBeLessThan(firstWith(`MARK-${other}`));
  },

  async 'a turn that ends with work in the background is not silent'(rig, { skip }) {
    const { backgroundNotice, lacksRules } = rig.hands;
    if (!backgroundNotice) skip('its profile knows no such work');
    if (lacksRules) await bind(rig, ['--unattended']);
    // It takes longer than an idle worker is given to report.
    write(rig, 'gate.sh', 'sleep 5');
    const id = await begin(rig, `${say('sh gate.sh', 'tool')} ~background=1 ~then=Started.`);
    if (lacksRules) {
      await optionsOf(rig);
      await rig.project.ok('reply', 'w', '--choose', '1');
    }
    await endsDone(rig, id, []);
    expect(rig.lab.news().at(-1)).toContain(backgroundNotice);
  },
};

const PERSON_THERE = {
  async 'a turn that a person interrupted gets no reminder'(rig) {
    const id = await begin(rig, '~stream=60');
    await until(() => rig.agent.screen().includes('filler 3'), rig.agent.screen);
    const [first, second] = rig.hands.interrupt;
    rig.agent.keys(first);
    if (second) {
      await until(() => rig.agent.screen().includes('again to'), rig.agent.screen);
      rig.agent.keys(second);
    }
    await isLeftAlone(rig, id);
  },

  async 'a request that a person refused gets no reminder'(rig) {
    const id = await begin(rig, forbidden(rig));
    const options = await optionsOf(rig);
    await rig.project.ok('reply', 'w', '--choose', rig.hands.goesOnAfter ?? `${options.length}`);
    if (rig.hands.asksWhyAfter) {
      await rig.becomes('asking');
      // With no reason given, the turn ends.
      rig.agent.keys('Enter');
    }
    await endsRefused(rig, id);
    expect(hasRun(rig)).toBe(false);
  },

  async "the profile's key approves nothing, whichever option is selected"(rig) {
    for (let at = 0, count = 1; at < count; at++) {
      const id = await begin(rig, forbidden(rig));
      count = (await optionsOf(rig)).length;
      for (let step = 1; step <= at; step++) {
        rig.agent.keys(rig.hands.nextOption ?? 'Down');
        await until(async () => (await rig.peek()).options[step]?.selected, rig.agent.screen);
      }
      rig.agent.keys(BUILT_IN[rig.name].decline.key);
      await endsRefused(rig, id);
      expect(hasRun(rig)).toBe(false);
    }
  },
};

/** This leaves the agent in plan mode, so it comes last. */
const PLANNING = {
  async 'a plan is not approved, and the task ends done'(rig, { skip }) {
    const plan = PLANS[rig.name];
    if (!plan) skip('the mock scripts no plan for it');
    await setPlanMode(rig, true);
    await endsDone(rig, await begin(rig, plan), [/declined/]);
    expect(isPlanning(rig)).toBe(true);
  },
};

/** These run with --unattended alone. */
const SLOW = /MCP tool|person refused|whichever option|a plan/;
const SETUPS = wantedAgents().flatMap((name) => ['as it comes', 'set up'].map((way) => [name, way]));
const SCENARIOS = { ...NOBODY_THERE, ...PERSON_THERE, ...PLANNING };
const isQuickSetup = ([name, way]) => (way === 'set up') === (name !== 'codex');

describe.for(SETUPS.filter((setup) => isWhole || isQuickSetup(setup)))('unattended %s, %s', ([name, way]) => {
  let rig;
  const start = async () => {
    rig = await startRig(name, { hooks: way === 'set up', surroundings: HANDS[name].unattended });
  };
  beforeAll(start);
  afterAll(() => rig?.stop());

  test.for(Object.keys(SCENARIOS).filter((title) => isWhole || !SLOW.test(title)))('%s', async (title, context) => {
    // A failure can leave the agent in any state, so the next scenario gets a new one.
    context.onTestFailed(() => rig.stop().then(start), 90_000);
    await bind(rig, title in PERSON_THERE ? ['--unattended'] : ['--decline-after', '500ms']);
    await rig.becomes('idle');
    await SCENARIOS[title](rig, context);
  });
});

async function bind(rig, flags) {
  if (rig.boundWith === flags.join()) return;
  await rig.project.ok('worker', 'add', 'w', '--pane', rig.agent.pane, '--socket', rig.lab.socket, ...flags);
  rig.boundWith = flags.join();
}

let tasks = 0;

/** The model reports at the next prompt, whatever that says. Gives the task's id. */
async function begin(rig, directives, ...flags) {
  const id = `job${++tasks}`;
  await rig.enqueue(`Do MARK-${id} ${directives} ${LATER_DONE}`, '--id', id, ...flags);
  return id;
}

/** `steps` match all that swarmq did for the task. */
async function endsDone(rig, id, steps, timeoutMs) {
  const story = await ending(rig, id, timeoutMs);
  expect(rig.project.read('outbox', `w/${id}.done`), story).toBe('Finished\n');
  expect(await interventions(rig, id), story).toEqual(steps.map((step) => expect.stringMatching(step)));
  expect(timesSent(rig, id), 'times that one request held the body').toBe(1);
}

const isOver = ({ project }, id) => ['unreported', 'done'].includes(project.stateOf(`w/${id}`));

/** Waits for the task to end. Gives what would explain a failure. */
async function ending(rig, id, timeoutMs) {
  let hooks = '';
  const story = () => [rig.project.watcher.output.stderr.slice(-700), hooks, rig.agent.screen()].join('\n');
  const hasEnded = () => {
    hooks = rig.project.read('store/hooks', id) ?? hooks;
    return isOver(rig, id);
  };
  await until(hasEnded, story, timeoutMs);
  return story();
}

async function isLeftAlone(rig, id) {
  const isPutBack = async () => (await rig.peek()).state === 'draft';
  await until(async () => isOver(rig, id) || (await isPutBack()), rig.agent.screen);
  // A prompt that is put back is the person's to clear.
  if (await isPutBack()) rig.agent.keys('C-c');
  const story = await ending(rig, id);
  expect([rig.project.stateOf(`w/${id}`), await interventions(rig, id)], story).toEqual(['unreported', []]);
}

/** Where a refusal does not end the turn, the model's silence after it is like any other. */
const endsRefused = (rig, id) => (rig.hands.goesOnAfter ? endsDone(rig, id, [/no report/]) : isLeftAlone(rig, id));

async function interventions({ project }, id) {
  const events = (await project.ok('log', '--json')).split('\n').map((line) => JSON.parse(line));
  return events.filter((each) => each.event === 'intervention' && each.id === id).map(({ reason }) => reason);
}

/** The most times that one request held the task's body. */
const timesSent = ({ lab }, id) =>
  Math.max(...lab.requests().map(({ marks = [] }) => marks.filter((mark) => mark === `MARK-${id}`).length));

async function optionsOf(rig) {
  await rig.becomes('blocked');
  return until(async () => {
    const { options } = await rig.peek();
    return options?.length > 1 && options;
  }, rig.agent.screen);
}

const footerOf = ({ agent }) => agent.screen().trimEnd().split('\n').at(-1);
const isPlanning = (rig) => /plan mode/i.test(footerOf(rig));

async function setPlanMode(rig, isOn) {
  await rig.becomes('idle');
  while (isPlanning(rig) !== isOn) {
    const before = footerOf(rig);
    rig.agent.keys('BTab');
    await until(() => footerOf(rig) !== before, rig.agent.screen);
  }
}

const forbidden = ({ hands }) => `~tool=touch+refused ${hands.needsPermission ?? ''}`;
const hasRun = ({ agent }) => existsSync(join(agent.project, 'refused'));
const write = ({ agent }, file, text) => writeFileSync(join(agent.project, file), `${text}\n`);
