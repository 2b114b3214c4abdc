// The MCP server where the scenarios do not reach: set up for the user, and under Codex's shared daemon.
import { expect, onTestFinished, test, vi } from 'vitest';
import { AGENTS } from './lab/agents.js';
import { callTool, say, startRig, wantedAgents } from './rig.js';

async function start(name) {
  const rig = await startRig(name, { hooks: true, flags: ['--user'] });
  onTestFinished(rig.stop);
  await rig.mcpIsReady();
  return rig;
}

test.runIf(wantedAgents().includes('codex'))("the sender is known under Codex's shared daemon", async () => {
  const args = vi.spyOn(AGENTS.codex, 'args', 'get').mockReturnValue([]);
  const rig = await start('codex').finally(() => args.mockRestore());
  const input = { worker: 'w', body: 'Later', id: 'sent', at: '+1h' };
  const task = await rig.enqueue(`Delegate ${callTool('enqueue', input)} ${say('[DONE] {id} Sent', 'then')}`);
  await rig.becomes('blocked');
  await rig.project.ok('reply', 'w', '--choose', '1');
  await rig.project.reaches(task, 'done');
  expect((await rig.project.json('show', 'sent')).from).toBe('w');
});

test.runIf(wantedAgents().includes('gemini'))("Gemini CLI's policy lets report pass unasked", async () => {
  const rig = await start('gemini');
  const call = callTool('report', { id: 'job', state: 'done', text: 'By tool' });
  expect(await rig.project.reaches(await rig.enqueue(`Work ${call}`, '--id', 'job'), 'done')).toBe('By tool\n');
});
