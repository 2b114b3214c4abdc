import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { driverOf, parseScreen } from '../support/screens.js';
import { test } from '../support/test.js';
import { until } from '../support/until.js';

const configure = (world, text) => world.write(join(world.folder, '.config/swarmq/config.yaml'), text);

test('the worked example in docs/profiles.md detects, reads and drives an agent', async ({ world }) => {
  const page = readFileSync(new URL('../../docs/profiles.md', import.meta.url), 'utf8');
  configure(world, /```yaml\n(.*?)```/s.exec(page)[1]);
  const agent = world.fake('w', { dialog: true });
  const pane = world.open(agent.command);
  await until(agent.isReady);
  await world.bind('w', pane);
  const options = [
    { number: 1, label: 'Yes', selected: true },
    { number: 2, label: 'No', selected: false },
  ];
  expect(await world.json('peek', 'w')).toMatchObject({ agent: 'toy', state: 'blocked', rule: 'permission', options });

  await agent.order({ dialog: false, busy: true });
  await until(async () => (await world.json('peek', 'w')).state === 'busy');
  await agent.order({ busy: false });
  await world.watch();
  expect(await world.ok('enqueue', 'w', 'Do the job', '--wait')).toBe('finished');
});

test('a fault in a profile is named with its line', async ({ world }) => {
  configure(world, 'profiles:\n  claude:\n    rules:\n      - { name: x, state: busy, region: footer, match: "(" }\n');
  expect(await world.run('status')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/config.yaml, line 4: .*not a regular/),
  });
});

test('a screen that no rule knows is unknown, and peek --save makes a fixture of it', async ({ world }) => {
  const pane = world.open([process.execPath]);
  await world.shows(pane, /^>/m);
  await world.bind('w', pane, '--agent', 'claude');
  expect((await world.json('status')).workers[0]).toMatchObject({
    state: 'unknown',
    reason: expect.stringContaining('swarmq peek'),
  });
  expect(await world.ok('peek', 'w', '--save', 'saved')).toMatch(
    /Welcome to Node.*state +unknown.*rule +no-rule.*verified on/s,
  );

  const [file] = readdirSync(join(world.folder, 'saved'));
  const { state, screen } = parseScreen(world.read('../saved', file));
  expect([state, driverOf('claude').read(screen).state, screen.rows[0]]).toEqual([
    'unknown',
    'unknown',
    expect.stringMatching(/Welcome/),
  ]);
});
