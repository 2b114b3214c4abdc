// What a person does at each agent, and what the tests must allow for in it.
import { join } from 'node:path';

/** `mode` is the agent that it starts in, and `plugin` the package that it fetches for plugins. */
const opencodeLike = (name, mode, plugin) => ({
  interrupt: ['Escape', 'Escape'],
  quit: '/exit',
  question: 'blocked',
  nextOption: 'Right',
  allowsReport: true,
  unattended: {
    status: 400,
    settings: {
      [`.config/${name}/${name}.json`]: { agent: { [mode]: { permission: { bash: { 'sh gate.sh*': 'allow' } } } } },
    },
  },
  // With a plugin, it first installs a package into each of its folders, unless that seems done.
  offlineFiles: ({ home, folder }) =>
    Object.fromEntries(
      [join(home, '.config', name), join(folder, `.${name}`)].flatMap((config) => [
        [join(config, 'node_modules/.keep'), ''],
        [join(config, 'package.json'), JSON.stringify({ dependencies: { [plugin]: '*' } })],
        [join(config, 'package-lock.json'), JSON.stringify({ packages: { '': { dependencies: { [plugin]: '*' } } } })],
      ]),
    ),
});

/**
 * `unattended` prepares an agent for mishaps: `status` is an API error that, with `env` and `args`, it soon gives up on,
 * and `settings` let `sh gate.sh` run unasked. `trusts` matches its question about a folder once the yes is selected.
 * `trustsWorktrees` says that its trust in a project covers that project's worktrees.
 * `backgroundNotice` starts the prompt with which it goes on when work that it left in the background has ended.
 */
export const HANDS = {
  claude: {
    interrupt: ['Escape'],
    quit: '/exit',
    question: 'asking',
    allowsReport: true,
    tab: '    ',
    backgroundNotice: '<task-notification>',
    trusts: /❯.*Yes/,
    trustsWorktrees: true,
    unattended: {
      status: 529,
      env: { CLAUDE_CODE_MAX_RETRIES: '1' },
      settings: { '.claude/settings.json': { permissions: { allow: ['Bash(sh gate.sh:*)'] } } },
    },
  },
  codex: {
    interrupt: ['Escape'],
    quit: '/quit',
    // Its sandbox lets a command run unasked.
    sandboxed: true,
    // The lab is in /tmp, which the sandbox otherwise leaves open, as it would not a real project.
    confined: ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'],
    lacksCommands: true,
    hidesSubagents: true,
    allowsReport: true,
    needsPermission: '~escalate=1',
    review: { dialog: /Hooks need review/, option: 2, saving: /Trusting hooks/ },
    trusts: /› 1\./,
    trustsWorktrees: true,
    unattended: {
      status: 529,
      args: ['request_max_retries=0', 'stream_max_retries=1'].flatMap((key) => ['-c', `model_providers.mock.${key}`]),
    },
  },
  gemini: {
    interrupt: ['Escape'],
    quit: '/quit',
    question: 'asking',
    trusts: /● 1\./,
    // Its plain yes lasts only until it is started again.
    grant: { dialog: /trust the following folders/, option: 2 },
    unattended: {
      status: 400,
      settings: {
        '.gemini/policies/gate.toml':
          '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "sh gate.sh"\ndecision = "allow"\npriority = 100\n',
      },
    },
  },
  copilot: {
    interrupt: ['Escape', 'Escape'],
    quit: '/exit',
    question: 'blocked',
    tab: '    ',
    ownAnswer: 'Other',
    trusts: /❯ 2\./,
    trustsWorktrees: true,
    unattended: { status: 400, args: ['--allow-tool=shell(sh:*)'] },
  },
  qwen: {
    interrupt: ['Escape'],
    quit: '/quit',
    question: 'blocked',
    review: { dialog: /Untrusted MCP server/, option: 1 },
    allowsReport: true,
    unattended: { status: 400 },
  },
  opencode: opencodeLike('opencode', 'build', '@opencode-ai/plugin'),
  kilo: { ...opencodeLike('kilo', 'code', '@kilocode/plugin'), asksWhyAfter: 'Reject' },
  pi: {
    interrupt: ['Escape'],
    quit: '/quit',
    tab: '    ',
    allowsReport: true,
    // It has no tool for either, and asks before no tool.
    lacksQuestions: true,
    lacksSubagents: true,
    runsMcpUnasked: true,
    review: { dialog: /Trust project folder/, option: 1 },
    unattended: { status: 400, settings: { '.pi/agent/settings.json': { retry: { maxRetries: 1 } } } },
  },
  kimi: {
    interrupt: ['Escape'],
    quit: '/exit',
    question: 'blocked',
    tab: '    ',
    ownAnswer: 'Other',
    // Every answer is followed by a dialog that asks whether to send it.
    confirmsAnswers: 'Submit',
    backgroundNotice: '<notification ',
    trusts: /❯ Trust/,
    // The option that refuses a request, after which the turn goes on.
    goesOnAfter: 'Reject',
    hooksNeedUser: true,
    lacksCommands: true,
    lacksSteering: 'it drops what a hook says after a tool call',
    lacksReplyText: 'its hook at the end of a turn is not given the reply',
    lacksRules: 'it applies no permission rule from its settings',
    // So in a worktree it is allowed everything, and meets no dialog.
    allowsAll: ['--yolo'],
    unattended: { status: 400 },
  },
};
