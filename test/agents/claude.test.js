// The main job on real Claude Code, judged by what the mock model received.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Project } from '../support/project.js';
import { until } from '../support/until.js';
import { startLab } from './lab/lab.js';

let lab;
let agent;
let project;
const received = (text) => lab.prompts().filter((prompt) => prompt.includes(text));

beforeAll(async () => {
  lab = await startLab();
  agent = await lab.startAgent('claude');
  project = new Project({ folder: agent.project });
  project.screens = agent.screen;
  await project.ok('init');
  await project.ok('worker', 'add', 'reviewer', '--pane', agent.pane, '--socket', lab.socket);
  await project.ok('watch', '--detach');
});

afterAll(async () => {
  await project?.close();
  await lab?.stop();
});

test('a dropped file arrives once and whole, and its result comes back', async () => {
  const body = 'Review the last commit ~think=1 ~say=[DONE]+{id}+Looks+good';
  execFileSync('sh', ['-c', `echo "${body}" > queue/inbox/reviewer/review.md`], { cwd: agent.project });
  await project.reaches('reviewer/review', 'delivered');
  expect(await project.reaches('reviewer/review', 'done')).toBe('Looks good\n');
  expect(received(body)).toHaveLength(1);
});

test('enqueue --wait prints the result', async () => {
  const body = 'Run the tests ~say=[DONE]+{id}+All+pass';
  expect(await project.ok('enqueue', 'reviewer', body, '--ttl', '10m', '--wait')).toBe('All pass');
  expect(received(body)).toHaveLength(1);
});

test.for([2, 30, 1500])('a body of %i lines arrives once and whole', async (count) => {
  const lines = Array.from({ length: count - 1 }, (_, index) => `line ${index} of ${count}: é 日本`);
  const body = [...lines, '~say=[DONE]+{id}+Read'].join('\n');
  expect(await project.ok('enqueue', 'reviewer', body, '--wait')).toBe('Read');
  expect(received(body)).toHaveLength(1);
});

test('a permission dialog holds mail, and is left for a person', async () => {
  await project.ok('enqueue', 'reviewer', 'Make it ~tool=touch+made ~then=[DONE]+{id}+Made', '--id', 'make');
  await project.ok('enqueue', 'reviewer', 'A note in waiting', '--kind', 'note', '--id', 'note');
  await project.held('note', /dialog/);
  expect(existsSync(join(agent.project, 'made'))).toBe(false);
  // A dialog ignores keys for its first moments.
  await until(() => !/❯ 1\. Yes/.test(agent.screen()) || void agent.keys('Enter'));
  expect(await project.reaches('reviewer/make', 'done')).toBe('Made\n');
  await until(() => received('A note in waiting').length === 1);
});
