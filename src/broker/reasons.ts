import type { Reading } from '../agents/driver.ts';
import { shellQuote } from '../message/text.ts';
import type { ShownDialog } from '../store/notes.ts';
import type { Worker } from '../store/settings/config.ts';
import { socketPath } from '../tmux/targets.ts';

const PHRASES: Record<string, string> = {
  draft: 'held by a draft',
  'copy-mode': 'in copy-mode',
  unknown: 'in an unknown state',
};

export const describeLook = (name: string, { state, reason }: Reading): string =>
  state === 'idle' ? '' : `${name} is ${PHRASES[state] ?? state}: ${reason}`;

/** All that keeps a worker's mail from it. */
export const whyHeld = (
  name: string,
  { pause, task, look }: { pause?: string | undefined; task?: string | undefined; look: Reading },
): string =>
  [
    pause !== undefined && `${name} is paused (${pause}); run \`swarmq worker resume ${name}\``,
    task && `${name} has the task ${task} open (\`swarmq cancel ${task}\` would free it)`,
    describeLook(name, look),
  ]
    .filter(Boolean)
    .join('; ');

export const describeDialog = ({ text, options, token }: ShownDialog): string =>
  [text, ...options.map(({ number, label }) => `  ${number}. ${label}`), `dialog ${token}`].join('\n');

export function rebindCommand({ name, socket, agent, prompt, allow_shell, sideband }: Worker): string {
  const flags = [
    socket !== socketPath() && `--socket ${shellQuote(socket)}`,
    agent === 'shell' && '--agent shell',
    prompt !== undefined && `--prompt ${shellQuote(prompt)}`,
    allow_shell && '--allow-shell',
    sideband && '--sideband',
  ];
  return [`swarmq worker add ${name} --pane PANE`, ...flags.filter(Boolean)].join(' ');
}
