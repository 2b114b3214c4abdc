// What a person does at each agent, and what the tests must allow for in it.
import { join } from 'node:path';

const PLUGIN = { dependencies: { '@opencode-ai/plugin': '*' } };

export const HANDS = {
  claude: { interrupt: ['Escape'], quit: '/exit', question: 'asking', allowsReport: true, tab: '    ' },
  codex: {
    interrupt: ['Escape'],
    quit: '/quit',
    // Its sandbox lets a command run unasked.
    sandboxed: true,
    lacksCommands: true,
    hidesSubagents: true,
    allowsReport: true,
    needsPermission: '~escalate=1',
    review: { dialog: /Hooks need review/, option: 2 },
  },
  gemini: { interrupt: ['Escape'], quit: '/quit', question: 'asking' },
  qwen: {
    interrupt: ['Escape'],
    quit: '/quit',
    question: 'blocked',
    review: { dialog: /Untrusted MCP server/, option: 1 },
    allowsReport: true,
  },
  opencode: {
    interrupt: ['Escape', 'Escape'],
    quit: '/exit',
    question: 'blocked',
    allowsReport: true,
    // With a plugin, it first installs a package into each of its folders, unless that seems done.
    offlineFiles: ({ home, folder }) =>
      Object.fromEntries(
        [join(home, '.config/opencode'), join(folder, '.opencode')].flatMap((config) => [
          [join(config, 'node_modules/.keep'), ''],
          [join(config, 'package.json'), JSON.stringify(PLUGIN)],
          [join(config, 'package-lock.json'), JSON.stringify({ packages: { '': PLUGIN } })],
        ]),
      ),
  },
};
