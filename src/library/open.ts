import { accessOf } from '../integrations/nats/access.ts';
import { attempt } from './attempt.ts';
import type { CallOptions, OpenOptions, Queue } from './interface.ts';
import { openFolder } from './local.ts';
import { openServer } from './remote.ts';

/** Opens the queue at `root`, or the workers behind `server`, else what the CLI would. There is nothing to close. */
export const openQueue = ({ root, signal, ...options }: CallOptions<OpenOptions> = {}): Promise<Queue> =>
  attempt(signal, () => {
    const access = accessOf(options, root);
    return access ? openServer(access) : openFolder(root);
  });
