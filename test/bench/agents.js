// On real agents: 100 tasks in a row, and how much later than by hand the model gets a message.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENTS } from '../agents/lab/agents.js';
import { installAgents } from '../agents/lab/install.js';
import { say, startRig } from '../agents/rig.js';
import { until } from '../support/until.js';

const TASKS = 100;
const TRIALS = 21;
const LIMIT_MS = 100;
/** Between paste and Enter. By hand, the least of these is used at which the text arrives five times in five. */
const GAPS_MS = [0, 10, 20, 30, 40, 50, 60, 70, 80, 100, 150];
const DONE = say('[DONE] {id} ok');

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(AGENTS);
installAgents(names);
console.log('agent     done  once and whole  seconds  gap by hand  by hand  added  after a typed turn (medians, ms)');
for (const name of names) {
  const rig = await startRig(name, { surroundings: { detached: true } });
  try {
    const { gap, hand, afterOwn, afterTyped } = await timeDelivery(rig);
    const { done, whole, seconds } = await runInARow(rig);
    const cells = [
      [done, 5],
      [whole, 15],
      [seconds, 8],
      [gap, 12],
      [hand, 8],
      [afterOwn - hand, 6],
      [afterTyped - hand, 19],
    ];
    console.log(name.padEnd(8), ...cells.map(([value, width]) => `${value}`.padStart(width)));
    if (done < TASKS || whole < TASKS || Math.max(afterOwn, afterTyped) - hand > LIMIT_MS) process.exitCode = 1;
  } finally {
    await rig.stop();
  }
}

async function runInARow({ project, lab }) {
  const rows = (index) => Array.from({ length: [0, 1, 4, 30][index % 4] }, (_, row) => `\nRow ${row}: é 日本 $x \`y\``);
  const bodies = Array.from({ length: TASKS }, (_, index) => `Job <${index}> ${DONE}${rows(index).join('')}`);
  const start = Date.now();
  for (const [index, body] of bodies.entries()) project.drop('w', `job${index}.md`, body);
  const hasEnded = (index) => !['queued', 'delivered', undefined].includes(project.stateOf(`w/job${index}`));
  for (const index of bodies.keys()) await until(() => hasEnded(index), project.screens, 60_000);
  const prompts = lab.prompts();
  const isWhole = (body, index) => {
    const found = prompts.filter((prompt) => prompt.includes(`Job <${index}>`));
    const isRight = found.length === 1 && found[0].includes(body) && found[0].split('[TASK]').length === 2;
    if (!isRight) console.error(`Job ${index} reached the model as`, found);
    return isRight;
  };
  return {
    done: bodies.filter((_, index) => project.read('outbox/w', `job${index}.done`) === 'ok\n').length,
    whole: bodies.filter(isWhole).length,
    seconds: Math.round((Date.now() - start) / 1000),
  };
}

/** From the drop, or the paste, until the mock model has the request. Both send the same framed line. */
async function timeDelivery(rig) {
  const { project, lab, agent } = rig;
  let serial = 0;
  const arrival = (word) => lab.requests().find(({ main, user }) => main && user?.join().includes(word))?.t;
  async function trial(send) {
    await rig.becomes('idle');
    await sleep(400);
    const word = `Trial<${serial++}>`;
    const start = await send(word);
    await sleep(300);
    const patienceMs = send === bySwarmq ? 20_000 : 2500;
    const at = await until(() => arrival(word), undefined, patienceMs).catch(() => undefined);
    // A swallowed Enter leaves the text in the box. A lost paste leaves nothing.
    if (!at && (await rig.peek()).state === 'draft') agent.keys('Enter');
    await sleep(300);
    return at && at - start;
  }
  const bySwarmq = (word) => {
    const start = Date.now();
    project.drop('w', `trial${serial}.md`, `${word} ${DONE}`);
    return start;
  };
  const byHand = (gap) => (word) => {
    const paste = [
      'set-buffer',
      '-b',
      'hand',
      frame.replace('Trial<0>', word),
      ';',
      'paste-buffer',
      '-dpr',
      '-b',
      'hand',
      '-t',
      agent.pane,
    ];
    const enter = ['send-keys', '-t', agent.pane, 'Enter'];
    const pause = gap ? ['run-shell', '-d', `${gap / 1000}`, ';'] : [];
    const start = Date.now();
    execFileSync('tmux', ['-S', lab.socket, ...paste, ';', ...pause, ...enter], { env: project.env });
    return start;
  };

  let frame;
  await trial(bySwarmq);
  frame = rig.received('Trial<0>')[0].trim();
  const works = async (send, times) => times === 0 || ((await trial(send)) && works(send, times - 1));
  async function least([gap, ...longer]) {
    if (gap === undefined) throw new Error(`By hand, no gap up to ${GAPS_MS.at(-1)} ms delivers the text five times.`);
    return (await works(byHand(gap), 5)) ? gap : least(longer);
  }
  const gap = await least(GAPS_MS);

  // A screen that changed while swarmq was not looking must stand still first, so the turn before matters.
  const arms = [byHand(gap), bySwarmq, bySwarmq].map((send) => ({ send, times: [] }));
  for (let index = 0; index < TRIALS; index++) {
    for (const { send, times } of arms) times.push(await trial(send));
  }
  const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];
  const [hand, ...ours] = arms.map(({ times }) => times);
  const [afterTyped, afterOwn] = ours.map((times) => median(times.map((time) => time ?? Number.POSITIVE_INFINITY)));
  return { gap, hand: median(hand.filter(Boolean)), afterOwn, afterTyped };
}
