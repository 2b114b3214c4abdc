import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startRig, wantedAgents } from './rig.js';
import { SCENARIOS as COMMON } from './scenarios.js';
import { SETUP_SCENARIOS } from './setup-scenarios.js';

const SCENARIOS = { ...COMMON, ...SETUP_SCENARIOS };
const SETUPS = wantedAgents().flatMap((name) => ['as it comes', 'set up'].map((way) => [name, way]));

describe.for(SETUPS)('%s, %s', ([name, way]) => {
  let rig;
  beforeAll(async () => {
    rig = await startRig(name, { hooks: way === 'set up', size: process.env.SWARMQ_SIZE });
    expect((await rig.peek()).agent).toBe(name);
  });
  afterAll(() => rig?.stop());

  test.for(Object.keys(SCENARIOS))('%s', async (title, context) => {
    // A failure can leave the agent in any state, so the next scenario gets a new one.
    context.onTestFailed(async () => {
      await rig.stop();
      rig = await startRig(name, { hooks: way === 'set up', size: process.env.SWARMQ_SIZE });
    }, 90_000);
    await rig.becomes('idle');
    await SCENARIOS[title](rig, context);
  });
});
