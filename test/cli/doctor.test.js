import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { claude } from '../../src/agents/profiles/claude.ts';
import { standIn, up, writeTeam } from '../support/team.js';
import { test as base } from '../support/test.js';
import { until } from '../support/until.js';

/** Its PATH holds tmux and stand-ins alone, so no agent that is installed here is ever run. */
const test = base.extend({
  clinic: async ({ world }, use) => {
    const bin = join(world.folder, 'bin');
    fs.mkdirSync(bin);
    for (const name of ['tmux', 'ps']) fs.symlinkSync(which.sync(name), join(bin, name));
    Object.assign(world.env, { PATH: bin, HOME: join(world.folder, 'home') });
    const program = (path, script) => {
      fs.rmSync(path, { force: true });
      world.write(path, `#!/bin/sh\n${script}\n`);
      fs.chmodSync(path, 0o755);
    };
    async function doctor({ patch, args = [], ...options } = {}) {
      const code = `import fs from 'node:fs'; import m from 'node:module'; ${patch}; m.syncBuiltinESMExports()`;
      const node = patch ? ['--import', `data:text/javascript,${encodeURIComponent(code)}`] : [];
      const { stdout, code: exit } = await world.start(['doctor', '--json', ...args], { ...options, node }).done;
      const { ok, checks } = JSON.parse(stdout);
      const faults = checks.filter(({ level }) => level === 'fault');
      expect([exit, ok, faults.every(({ mend }) => mend)]).toEqual([faults.length > 0 ? 1 : 0, !faults.length, true]);
      return checks.map(({ level, check, text, mend }) => `${level} ${check}: ${text} => ${mend}`).join('\n');
    }
    await use({ doctor, program, bin, standIn: (name, script) => program(join(bin, name), script) });
  },
});

test('a sound set-up passes, advice does not fail it, and a stopped watcher does', async ({ world, clinic }) => {
  await Promise.all([world.agent('w'), world.watch()]);
  clinic.standIn('claude', `echo '${claude.verified} (Claude Code)'`);
  clinic.standIn('codex', 'echo codex-cli 0.1.0');
  clinic.standIn('gemini', 'echo 999.0.0');
  clinic.standIn('qwen', 'exit 1');
  const report = await clinic.doctor();
  expect(report).not.toMatch(/^(fault|skipped)/m);
  expect(report).toMatch(/^ok bindings: w is idle/m);
  expect(report).toMatch(/^advice hooks: claude has none.* => swarmq setup claude$/m);
  expect(report).toMatch(/^ok agents: claude .*as verified/m);
  expect(report).toMatch(/^advice agents: codex is 0.1.0.* => Upgrade codex/m);
  expect(report).toMatch(/^advice agents: gemini is 999.0.0.*upgrade swarmq/m);
  expect(report).toMatch(/^advice agents: `qwen --version` gave no version/m);
  await world.ok('stop');
  const stdout = expect.stringMatching(/^fault +watcher +none is running.*\n +fix: swarmq watch --detach$/m);
  expect(await world.run('doctor')).toMatchObject({ code: 1, stdout });
});

test('no queue, a broken swarmq.yaml and a broken user config are each the fault', async ({ world, clinic }) => {
  const lost = await clinic.doctor({ args: ['--root', 'nowhere'] });
  expect(lost.match(/^fault.*/gm)).toEqual([expect.stringMatching(/^fault queue: .*swarmq init/)]);
  expect(lost).toMatch(/^ok tmux[\s\S]*^skipped watcher: needs a queue/m);
  world.write(world.path('swarmq.yaml'), 'version: 1\nsettings:\n  ttl: soon\n');
  world.write(join(world.env.HOME, '.config/swarmq/config.yaml'), 'held_after: [');
  expect(await clinic.doctor()).toMatch(
    /^fault settings: .*swarmq.yaml, line 3.*\nfault user-config: .*config.yaml, line 1.*\nok permissions/m,
  );
});

test('an old Node, and a tmux that is old, broken or missing, are faults', async ({ clinic }) => {
  clinic.standIn('tmux', 'echo tmux 3.1c');
  const patch = "Object.defineProperty(process.versions, 'node', { value: '20.11.1' })";
  expect(await clinic.doctor({ patch })).toMatch(/^fault node: 20.11.1 is too old[\s\S]*^fault tmux: 3.1c is too old/m);
  clinic.standIn('tmux', 'echo tmux next-3.10');
  expect(await clinic.doctor()).toMatch(/^ok tmux/m);
  clinic.standIn('tmux', 'exit 127');
  expect(await clinic.doctor()).toMatch(/^fault tmux: .* does not run/m);
  fs.rmSync(join(clinic.bin, 'tmux'));
  expect(await clinic.doctor()).toMatch(/^fault tmux: it is not on PATH[\s\S]*^skipped bindings/m);
});

test('a folder that is open, cannot be written or holds damage is a fault', async ({ world, clinic }) => {
  fs.chmodSync(world.root, 0o755);
  expect(await clinic.doctor()).toMatch(/^advice permissions: .* => swarmq init/m);
  fs.chmodSync(world.path('inbox'), 0o777);
  fs.rmSync(world.path('store/tmp'), { recursive: true });
  for (const path of ['store/tmp', 'inbox/job.md', 'store/open/torn', 'store/mail/torn'])
    world.write(world.path(path), '{\n');
  const report = await clinic.doctor();
  expect(report).toContain(`other users can write to ${world.path('inbox')} => chmod go-w ${world.path('inbox')}`);
  expect(report).toMatch(/^fault file-system: ENOTDIR/m);
  expect(report).toMatch(/^fault records: inbox\/job.md .*\nfault records: .* torn is damaged.* rm -f /m);
});

test.runIf(process.platform === 'linux')('NFS, a full disk and a refused folder are faults', async ({ clinic }) => {
  const disk = (type, bavail) => `fs.statfsSync = () => ({ type: ${type}, bavail: ${bavail}, bsize: 1, blocks: 1e9 })`;
  const refuse = (call, code) =>
    `fs.${call} = () => { throw Object.assign(new Error('${code}'), { code: '${code}' }) }`;
  const cases = [
    [disk(0x6969, 1e9), /^fault file-system: it is on NFS/m],
    [disk(0xef53, 10), /^fault file-system: it has 0 MiB free/m],
    [refuse('linkSync', 'EPERM'), /^fault file-system: EPERM/m],
    [refuse('accessSync', 'EACCES'), /^fault permissions: you cannot read and write .* => chmod u\+rwx/m],
    ['process.geteuid = () => 12345', /^fault queue: .*belongs to another user/m],
  ];
  await Promise.all(cases.map(async ([patch, found]) => expect(await clinic.doctor({ patch })).toMatch(found)));
});

test('each binding that is broken is a fault', async ({ world, clinic }) => {
  const [closed, left] = await Promise.all([world.shell('closed'), world.agent('left'), world.shell('edited')]);
  world.tmux('kill-pane', '-t', closed);
  world.tmux('respawn-pane', '-k', '-t', left.pane, 'sh', '-c', 'echo other; exec sleep 99');
  await world.shows(left.pane, /other/);
  const config = world.read('swarmq.yaml').replace(/(edited:[\s\S]*?program: )bash/, '$1zsh');
  world.write(world.path('swarmq.yaml'), config);
  const report = await clinic.doctor();
  const rebind = /^fault bindings: closed is gone.* => (.*)$/m.exec(report)[1].replaceAll("'", '');
  expect(rebind).toBe(`swarmq worker add closed --pane PANE --socket ${world.socket} --agent shell`);
  expect(report).toMatch(/^fault bindings: left is gone: .* has left.* => Start its program again/m);
  expect(report).toMatch(/^fault bindings: edited is gone: .*is no longer bound to it/m);
});

test('hooks that point at a Node or a swarmq that has moved are faults, which setup fixes', async ({
  world,
  clinic,
}) => {
  const edit = (path, from, to) => fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replaceAll(from, to));
  await Promise.all([['claude'], ['opencode'], ['codex', '--user']].map((words) => world.ok('setup', ...words)));
  expect((await clinic.doctor()).match(/^\w+ hooks: \w+/gm)).toEqual(
    ['claude', 'codex', 'opencode'].map((agent) => `ok hooks: ${agent}`),
  );
  edit(join(world.folder, '.claude/settings.local.json'), process.execPath, "'/old place/node'");
  edit(join(world.folder, '.opencode/plugins/swarmq.js'), '/swarmq-hook.cjs', '/old/swarmq-hook.cjs');
  edit(join(world.env.HOME, '.codex/hooks.json'), '/swarmq-hook.cjs', '/old/swarmq-hook.cjs');
  world.write(join(world.folder, '.qwen/settings.json'), '{');
  const report = await clinic.doctor({ cwd: clinic.bin });
  expect(report).toContain(`a Node that has moved: /old place/node => cd ${world.folder} && swarmq setup claude`);
  expect(report).toMatch(/^fault hooks: .*swarmq.js runs a swarmq that has moved.* swarmq setup opencode$/m);
  expect(report).toMatch(/^fault hooks: .*hooks.json runs a swarmq that has moved.* => swarmq setup codex --user$/m);
  expect(report).toMatch(/^advice hooks: .*\.qwen\/settings.json:1: not valid JSON/m);
  await Promise.all([['claude'], ['codex']].map((words) => world.ok('setup', ...words)));
  expect(await clinic.doctor()).toMatch(/^ok hooks: claude[\s\S]*^advice hooks: codex .* twice/m);
});

const OFF = '{"disableAllHooks": true}';

test.for([
  ['claude', 'home/.claude/settings.json', OFF],
  ['claude', '.claude/settings.json', OFF],
  ['claude', 'system/managed-settings.json', '{"allowManagedHooksOnly": true}'],
  ['claude', 'system/managed-settings.json', '{"strictPluginOnlyCustomization": ["hooks"]}'],
  ['qwen', 'home/.qwen/settings.json', OFF],
  ['qwen', 'system/system-defaults.json', OFF],
  ['gemini', 'system/settings.json', '{"hooksConfig": {"enabled": false}}'],
  ['gemini', 'home/.gemini/settings.json', '{"hooksConfig": {"disabled": ["node /d/swarmq-hook.cjs || true"]}}'],
  ['codex', 'home/.codex/config.toml', 'features.codex_hooks = false'],
  ['codex', 'home/.codex/config.toml', '[hooks.state."HERE/.codex/hooks.json:post_tool_use:0:0"]\nenabled = false'],
  ['codex', 'system/requirements.toml', 'allow_managed_hooks_only = true'],
])("%s's hooks are not called sound when %s holds %s", async ([agent, name, text], { world, clinic }) => {
  await world.ok('setup', agent);
  world.write(join(world.folder, name), text.replace('HERE', world.folder));
  const patch = `const read = fs.readFileSync, system = /^.(etc|Library.Application Support).[^/]+(?=[/])/;
    fs.readFileSync = (path, ...rest) =>
      read(typeof path === 'string' ? path.replace(system, ${JSON.stringify(join(world.folder, 'system'))}) : path, ...rest)`;
  expect((await clinic.doctor({ patch })).match(/^\w+ hooks: .*/gm)).toEqual([
    expect.stringMatching(`^advice .*${name.replace('system/', '')} turns off swarmq's hooks in ${agent}`),
  ]);
});

test('a higher layer turns hooks on again, and a variable or a comment can turn them off', async ({
  world,
  clinic,
}) => {
  await Promise.all(['claude', 'opencode', 'codex'].map((agent) => world.ok('setup', agent)));
  world.write(join(world.env.HOME, '.claude/settings.json'), OFF);
  world.write(join(world.folder, '.claude/settings.json'), '{"disableAllHooks": false}');
  fs.appendFileSync(join(world.folder, '.codex/hooks.json'), '// Mine\n');
  world.env.OPENCODE_PURE = '1';
  expect((await clinic.doctor()).match(/^\w+ hooks: \w+/gm)).toEqual([
    'ok hooks: claude',
    'advice hooks: Codex',
    'advice hooks: OPENCODE_PURE',
  ]);
});

test("hooks are looked for in each worker's own folder", async ({ world, clinic }) => {
  const there = join(world.folder, 'other place');
  fs.mkdirSync(there);
  const agent = world.fake('w', { look: 'box' });
  agent.pane = world.open(['-c', there, ...agent.command]);
  await until(agent.isReady);
  await Promise.all([world.enlist('w', agent, { agent: 'claude' }), world.ok('setup', 'claude')]);
  expect(await clinic.doctor()).toContain(`read from the screen => cd '${there}' && swarmq setup claude`);
  await world.ok('setup', 'claude', '--remove');
  await world.start(['setup', 'claude', '--root', world.root], { cwd: there }).done;
  expect((await clinic.doctor()).match(/^\w+ hooks: .*/gm)).toEqual([
    `ok hooks: claude: ${there}/.claude/settings.local.json => null`,
  ]);
});

test("a team's worker needs no setup", async ({ world, clinic }) => {
  await up(world, { workers: { w: standIn(world, 'w').worker } });
  expect((await clinic.doctor()).match(/^\w+ hooks: .*/gm)).toEqual(['ok hooks: no worker needs any => null']);
});

test.runIf(process.platform === 'linux')('a service that would end workers gets advice', async ({ world, clinic }) => {
  const { file } = await world.json('service', 'status');
  world.write(file, await world.ok('service', 'install', '--print'));
  expect(await clinic.doctor()).not.toMatch(/^\w+ service/m);
  world.write(file, fs.readFileSync(file, 'utf8').replace('KillMode=process', ''));
  expect(await clinic.doctor()).toMatch(/^advice service: .* may end .* => swarmq service install$/m);
  writeTeam(world, { workers: { w: standIn(world, 'w').worker } });
  expect((await world.run('up')).stderr).toMatch(/may end .* Run `swarmq service install`/);
});

test('nothing that the queue names or holds is run', async ({ world, clinic }) => {
  const ran = join(world.folder, 'ran');
  const [inside, script] = [world.path('bin/codex'), `echo 1.0.0 >'${ran}'`];
  for (const path of [inside, world.path('bin/tmux'), join(clinic.bin, 'named')]) clinic.program(path, script);
  fs.symlinkSync(inside, join(clinic.bin, 'claude'));
  const binding = (agent) => ({ agent, program: agent, pane: '%1', socket: world.socket });
  const workers = { a: binding('named'), b: binding(inside) };
  world.write(world.path('swarmq.yaml'), JSON.stringify({ version: 1, workers }));
  expect(await clinic.doctor()).toMatch(
    /^fault bindings: a is bound as "named"[\s\S]*^fault agents: .*claude is a file of/m,
  );
  const env = { PATH: `${world.path('bin')}:${clinic.bin}` };
  expect(await clinic.doctor({ env })).toMatch(/^fault tmux: .* not run[\s\S]*^fault agents: .*codex .* not run/m);
  expect(fs.existsSync(ran)).toBe(false);
});
