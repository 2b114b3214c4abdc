import { expect, onTestFinished, test } from 'vitest';
import { callTool, say, startRig, wantedAgents } from './rig.js';

const isWanted = ['claude', 'codex'].every((name) => wantedAgents().includes(name));

test.runIf(isWanted)('Claude Code delegates to Codex through MCP, and gets its result', async () => {
  const rig = await startRig('claude', { hooks: true });
  onTestFinished(rig.stop);
  const { lab, project } = rig;
  const codex = await lab.startAgent('codex');
  await project.ok('worker', 'add', 'helper', '--pane', codex.pane, '--socket', lab.socket);
  await rig.mcpIsReady();

  /** One turn of Claude Code's, in which it calls a tool with its user's approval. */
  async function use(tool, input) {
    const task = await rig.enqueue(`Go on ${callTool(tool, input)} ${say('[DONE] {id} Called', 'then')}`);
    await rig.becomes('blocked');
    await project.ok('reply', 'w', '--choose', '1');
    await project.reaches(task, 'done');
  }
  const got = (route, text) =>
    lab.requests().filter(({ url, main, tail }) => main && route.test(url) && tail?.includes(text));

  // The answer is in no prompt, where it has + for its spaces: only Codex's reply has these words.
  const answer = 'Codex counted 42';
  await use('enqueue', {
    worker: 'helper',
    id: 'job',
    body: `Count them ~say=[DONE]+{id}+${answer.replaceAll(' ', '+')}`,
  });
  await use('wait', { ids: ['job'] });

  expect(got(/responses/, 'Count them').map(({ user }) => user.at(-1))).toEqual([
    expect.stringMatching(/^\[TASK] job Count them[\s\S]*\bw\b/),
  ]);
  expect((await project.json('show', 'job')).from).toBe('w');
  const results = lab.news().filter((news) => news.includes(answer));
  expect(results).toEqual([expect.stringContaining('"tool_result"')]);
});
