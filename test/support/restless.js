// A tmux for the watcher's PATH that notes how it is called, and can make a window at each call, as a script would.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export function restlessTmux(world) {
  const bin = join(world.folder, 'restless');
  const real = execFileSync('sh', ['-c', 'command -v tmux'], { encoding: 'utf8' }).trim();
  const renew = `'${real}' -N -S '${world.socket}' new-window -dk -t :99 cat >/dev/null 2>&1 </dev/null`;
  world.write(
    `${bin}/tmux`,
    `#!/bin/sh\necho "$*" >> '${bin}/calls'\n[ -e '${bin}/stirs' ] && ${renew}\nexec '${real}' "$@"\n`,
  );
  chmodSync(`${bin}/tmux`, 0o755);
  world.write(`${bin}/calls`, '');
  const calls = () => readFileSync(`${bin}/calls`, 'utf8').split('\n').slice(0, -1);
  return {
    env: { PATH: `${bin}:${process.env.PATH}` },
    stir: () => world.write(`${bin}/stirs`, ''),
    settle: () => rmSync(`${bin}/stirs`),
    controlClients: () => calls().filter((line) => line.includes(' -C ')).length,
  };
}
