// What set-up writes for each agent. docs/setup.md has the same table for people.
import { shellQuote } from '../../message/text.ts';
import { layoutOf } from '../../store/layout.ts';
import type { Editor } from './editor.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { markedBlock } from './marked-block.ts';
import { pluginSource } from './opencode-plugin.ts';
import { ownFile } from './own-file.ts';
import { allowed, hooks } from './settings.ts';

export interface Context {
  user: boolean;
  project: string;
  /** The hook program, as a command and its arguments. */
  hook: string[];
  /** The queue's folder of bodies. Removal does without. */
  bodies?: string;
}

/** One thing in one file. Its path is under the project, or under the agent's own folder; with none it is left out. */
export interface Part {
  gives: string;
  project?: string;
  user?: string;
  editor: Editor;
}

export interface Row {
  /** The agent's own folder is `under` the value of `variable`, else at `usual` in the home folder. */
  home: { usual: string; variable: string; under?: string };
  parts(context: Context): Part[];
  /** What remains for the person to do. */
  remains(context: Context): (string | false)[];
}

const TIMEOUT_S = 5;
const TURN_EVENTS = ['UserPromptSubmit', 'PermissionRequest', 'Stop'];
/** Characters that would make a path into a pattern, and so grant something else. */
const GLOB = /[*?[\]{}()|\\\n]/;
const WILDCARD = /[*?\\]/;

export const AGENTS = {
  claude: {
    home: { usual: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
    parts(context) {
      const settings = { project: '.claude/settings.local.json', user: 'settings.json' };
      return [
        { ...settings, ...hooksFor(context, [...TURN_EVENTS, 'StopFailure'], TIMEOUT_S) },
        { ...settings, ...permissions('Bash(swarmq report:*)', literal(context, GLOB)) },
        { project: '.claude/rules/swarmq.md', user: 'rules/swarmq.md', ...instructionsFile() },
      ];
    },
    remains: (context) => [unreadable(context, GLOB)],
  },

  codex: {
    home: { usual: '.codex', variable: 'CODEX_HOME' },
    parts: (context) => [
      { project: '.codex/hooks.json', user: 'hooks.json', ...hooksFor(context, TURN_EVENTS, TIMEOUT_S) },
      {
        project: '.codex/rules/swarmq.rules',
        user: 'rules/swarmq.rules',
        ...ruleFile('prefix_rule(pattern = ["swarmq", "report"], decision = "allow")'),
      },
      { project: 'AGENTS.md', user: 'AGENTS.md', ...instructionsBlock() },
    ],
    remains: () => [
      'When Codex starts and shows "Hooks need review", trust the swarmq hooks. They do not run until then.',
    ],
  },

  gemini: {
    home: { usual: '.gemini', variable: 'GEMINI_CLI_HOME', under: '.gemini' },
    parts: (context) => [
      {
        project: '.gemini/settings.json',
        user: 'settings.json',
        ...hooksFor(context, ['BeforeAgent', 'Notification', 'AfterAgent'], TIMEOUT_S * 1000),
      },
      // A project's policies are not read, and its `tools.allowed` would refuse every other command.
      {
        user: 'policies/swarmq.toml',
        ...ruleFile(
          '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "swarmq report"\ndecision = "allow"\npriority = 100',
        ),
      },
      { project: 'GEMINI.md', user: 'GEMINI.md', ...instructionsBlock() },
    ],
    remains: ({ user, project, bodies }) => [
      !user && 'Gemini CLI can allow `swarmq report` only for all projects: run `swarmq setup gemini --user` for that.',
      (user || !bodies?.startsWith(`${project}/`)) &&
        `Gemini CLI has no read-only grant. To let it read and edit ${bodies} from outside, name that in --include-directories.`,
    ],
  },

  qwen: {
    home: { usual: '.qwen', variable: 'QWEN_HOME' },
    parts(context) {
      const settings = { project: '.qwen/settings.json', user: 'settings.json' };
      // Qwen Code expands $NAME in every setting.
      const folders = literal(context, GLOB).map((folder) => folder.replace(/\$(?=\w)/g, '[$]'));
      return [
        { ...settings, ...hooksFor(context, [...TURN_EVENTS, 'StopFailure'], TIMEOUT_S) },
        { ...settings, ...permissions('Bash(swarmq report *)', folders) },
        { project: '.qwen/rules/swarmq.md', user: 'rules/swarmq.md', ...instructionsFile() },
      ];
    },
    remains: (context) => [unreadable(context, GLOB)],
  },

  opencode: {
    home: { usual: '.config/opencode', variable: 'XDG_CONFIG_HOME', under: 'opencode' },
    parts: (context) => [
      {
        project: '.opencode/plugins/swarmq.js',
        user: 'plugins/swarmq.js',
        gives: 'hooks, permissions',
        editor: ownFile(
          (words) => `// ${words}`,
          (old) => pluginSource(context.hook, literal(context, WILDCARD), old),
        ),
      },
      // The plugin names this file. A new AGENTS.md would hide the CLAUDE.md that opencode falls back on.
      { project: '.opencode/swarmq.md', user: 'swarmq.md', ...instructionsFile() },
    ],
    remains: (context) => [unreadable(context, WILDCARD)],
  },
} satisfies Record<string, Row>;

export type AgentName = keyof typeof AGENTS;
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

function hooksFor({ hook }: Context, events: string[], timeout: number): Part {
  // Some agents expand $NAME in a setting before any shell sees the quotes, so the quotes close after each $.
  const words = hook.map((word) => shellQuote(word).replaceAll('$', () => "$''"));
  return { gives: 'hooks', editor: hooks(events, `${words.join(' ')} || true`, timeout) };
}

function permissions(report: string, folders: string[]): Part {
  const isOurs = (rule: string): boolean =>
    rule === report || (rule.startsWith('Read(//') && rule.endsWith(`${layoutOf('/').bodies()}/**)`));
  return { gives: 'permissions', editor: allowed([report, ...folders.map((folder) => `Read(/${folder}/**)`)], isOurs) };
}

const ruleFile = (rule: string): Part => ({
  gives: 'permissions',
  editor: ownFile(
    (words) => `# ${words}`,
    () => rule,
  ),
});

const instructionsFile = (): Part => ({
  gives: 'instructions',
  editor: ownFile(
    (words) => `<!-- ${words} -->`,
    () => INSTRUCTIONS,
  ),
});

const instructionsBlock = (): Part => ({ gives: 'instructions', editor: markedBlock(INSTRUCTIONS) });

const literal = ({ bodies }: Context, special: RegExp): string[] => (bodies && !special.test(bodies) ? [bodies] : []);

const unreadable = (context: Context, special: RegExp): string | false =>
  literal(context, special).length === 0 &&
  `No rule allows reading ${context.bodies}, as that path would be taken for a pattern. Approve such reads when asked.`;
