import type { Reading } from '../agents/driver.ts';
import type { ShownDialog } from '../store/notes.ts';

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
