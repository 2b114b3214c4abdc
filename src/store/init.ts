import { chmodSync, existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SwarmqError } from '../message/errors.ts';
import { FORMAT_VERSION } from './config.ts';
import { listFolder, makeFolder, replaceFile } from './files.ts';
import { layoutOf } from './layout.ts';

const TEMPLATE = `# A swarmq queue. You may edit this file: swarmq keeps your comments, and a running watcher reads it again.

# The format of this folder. Leave it as it is.
version: ${FORMAT_VERSION}

settings:
  # How long mail may wait undelivered, unless it has a ttl of its own.
  ttl: 24h
  # How long a worker may sit idle with no report before its task is unreported.
  unreported_after: 2s
  # How long finished mail is kept.
  retention: 30d

# Written by \`swarmq worker add\`, which also marks the pane. A binding that is edited here no longer matches its mark.
workers: {}
`;

const GITIGNORE = `# Mail is private.
*
!.gitignore
!swarmq.yaml
`;

/** Makes a queue. Of one that exists, it mends only the permissions. */
export function initQueue(folder: string): { root: string; created: boolean } {
  mkdirSync(folder, { recursive: true });
  const layout = layoutOf(realpathSync(folder));
  const created = !existsSync(layout.config);
  // A queue is made private and hidden from git, which must not happen to somebody's project.
  const foreign = listFolder(layout.root).filter((name) => !['inbox', 'outbox', 'store', '.DS_Store'].includes(name));
  if (created && foreign.length > 0) {
    throw new SwarmqError(`${layout.root} holds other files, such as ${foreign[0]}`, 'Name a new or empty folder.');
  }
  chmodSync(layout.root, 0o700);
  if (created) {
    makeFolder(layout.inbox());
    makeFolder(layout.outbox());
    replaceFile(layout, layout.config, TEMPLATE, true);
    writeFileSync(join(layout.root, '.gitignore'), GITIGNORE);
  }
  for (const path of [layout.inbox(), layout.outbox()].filter(existsSync)) chmodSync(path, 0o700);
  return { root: layout.root, created };
}
