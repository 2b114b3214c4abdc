import { expect } from 'vitest';
import { test } from '../support/test.js';

test('every --help has an example of its own command', async ({ world }) => {
  async function walk(path) {
    const help = await world.ok(...path, '--help');
    const [, examples = ''] = help.split('\nExample:\n');
    expect(examples, `swarmq ${path.join(' ')} --help`).toContain(['swarmq', ...path].join(' '));
    const [listed] = (help.split('\nCommands:\n')[1] ?? '').split('\n\n');
    const children = (listed.match(/(?<=^ {2})[\w-]+/gm) ?? []).filter((name) => name !== 'help');
    return [path.join(' '), ...(await Promise.all(children.map((name) => walk([...path, name])))).flat()];
  }
  expect(await walk([])).toEqual(expect.arrayContaining(['', 'init', 'worker add', 'completion', 'demo']));
});
