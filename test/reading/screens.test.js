// Each file in test/screens is a real screen, with its true state on its first line. `swarmq peek --save` makes more.
import { describe, expect, test } from 'vitest';
import { BUILT_IN } from '../../src/agents/profiles/index.ts';
import { driverOf, loadScreen, screensOf } from '../support/screens.js';

describe.for(Object.keys(BUILT_IN))('%s', (agent) => {
  const driver = driverOf(agent);

  test.for(screensOf(agent))('reads %s', (name) => {
    const { screen, state } = loadScreen(agent, name);
    const reading = driver.read(screen);
    expect(`${name} ${reading.state}`, reading.rule).toBe(`${name} ${state}`);
    // An error is read from the screens that end in one, and not from those that quote one.
    if (state === 'idle')
      expect(Boolean(driver.error(screen)), `${name} error`).toBe(
        name.startsWith('api-error') || name.startsWith('error'),
      );
  });
});
