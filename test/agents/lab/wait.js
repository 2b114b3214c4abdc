import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `condition` has held for `holdMs` without a break. `describe` words what was expected. */
export async function waitFor(condition, describe, { holdMs = 0, timeoutMs = 45_000 } = {}) {
  const deadline = Date.now() + timeoutMs;
  let since;
  while (Date.now() < deadline) {
    since = condition() ? (since ?? Date.now()) : undefined;
    if (since !== undefined && Date.now() - since >= holdMs) return;
    await sleep(50);
  }
  throw new Error(`Waited ${timeoutMs / 1000} s for ${describe()}`);
}
