// The versions of Node, tmux and the agents.

import { execFile } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { release } from 'node:os';
import { resolve } from 'node:path';
import coerce from 'semver/functions/coerce.js';
import which from 'which';
import { tmuxVersion } from '../../broker/binding/tmux.ts';
import { advice, type Facts, type Finding, fault, ok, orElse, type With } from './finding.ts';

const LEAST = { node: '20.12', tmux: '3.2' };
const PATIENCE_MS = 15_000;
const OUT_OF_QUEUE = 'Take the queue out of PATH: whoever can write there could have you run anything.';

export function checkNode(): Finding[] {
  const { node } = process.versions;
  if (!isOlder(node, LEAST.node)) return [ok(`${node}, at ${process.execPath}`)];
  return [fault(`${node} is too old`, `Install Node ${LEAST.node} or newer.`)];
}

export function checkTmux(facts: Facts): Finding[] {
  const install = `Install tmux ${LEAST.tmux} or newer.`;
  const path = which.sync('tmux', { nothrow: true });
  if (!path) return [fault('it is not on PATH', install)];
  if (isInQueue(path, facts.layout?.root))
    return [fault(`${path} is a file of the queue, so it was not run`, OUT_OF_QUEUE)];
  const version = tmuxVersion(path);
  if (!version) return [fault(`${path} does not run`, install)];
  if (isOlder(version, LEAST.tmux)) return [fault(`${version} is too old`, install)];
  facts.tmux = version;
  return [ok(`${version}, at ${path}`)];
}

/** The names that are run are those of profiles, which are built in or the user's own. */
export async function checkAgents(facts: With<'profiles'>): Promise<Finding[]> {
  const check = async (name: string, verified: string): Promise<Finding[]> => {
    const path = which.sync(name, { nothrow: true });
    const byEye = `Compare its version with ${verified}, on which its profile was verified.`;
    if (!path)
      return hasWorker(facts, name) ? [advice(`${name} is not on PATH, so its version is unknown`, byEye)] : [];
    if (isInQueue(path, facts.layout?.root))
      return [fault(`${path} is a file of the queue, so it was not run`, OUT_OF_QUEUE)];
    const version = await askVersion(path);
    if (!version) return [advice(`\`${name} --version\` gave no version`, byEye)];
    const differs = `${name} is ${version}, and its profile was verified on ${verified}`;
    if (isOlder(version, verified)) return [advice(differs, `Upgrade ${name}.`)];
    if (!isOlder(verified, version)) return [ok(`${name} is ${version}, as verified`)];
    return [advice(differs, 'If `swarmq peek WORKER` misreads it, upgrade swarmq or override the profile.')];
  };
  const findings = [...facts.profiles].map(([name, { verified }]) => (verified ? check(name, verified) : []));
  return orElse((await Promise.all(findings)).flat(), 'none is on PATH');
}

/** `agent` is that of the program on PATH, and `verified` the one that its profile was verified on. */
export type Versions = Record<'node' | 'system' | 'tmux' | 'agent' | 'verified', string | null>;

/** Only a profile has `verified`, so a name that the queue made up is never run. */
export async function versionsFor(tried: {
  root?: string;
  agent?: string;
  verified?: string | null;
}): Promise<Versions> {
  const { root, agent, verified = null } = tried;
  const find = (name: string): string | null => {
    const path = which.sync(name, { nothrow: true });
    return path && !isInQueue(path, root) ? path : null;
  };
  const [tmux, program] = [find('tmux'), verified && agent && find(agent)];
  return {
    node: process.versions.node,
    system: `${process.platform} ${process.arch} ${coerce(release())}`,
    tmux: (tmux && tmuxVersion(tmux)) || null,
    agent: (program && (await askVersion(program))) || null,
    verified,
  };
}

export const hasWorker = ({ config }: Facts, agent: string): boolean =>
  [...(config?.workers.values() ?? [])].some((worker) => worker.agent === agent);

const isOlder = (version: string, than: string): boolean => coerce(version)?.compare(coerce(than) ?? '0.0.0') === -1;

/** Either end of a link counts. */
const isInQueue = (path: string, root: string | undefined): boolean =>
  root !== undefined &&
  [realpathSync(path), `${realpathSync(resolve(path, '..'))}/`].some((real) => real.startsWith(`${root}/`));

function askVersion(program: string): Promise<string | undefined> {
  return new Promise((done) => {
    const child = execFile(
      resolve(program),
      ['--version'],
      { timeout: PATIENCE_MS, killSignal: 'SIGKILL' },
      (error, stdout) => done(error ? undefined : /\d+\.\d+(\.\d+)?/.exec(stdout)?.[0]),
    );
    child.stdin?.end();
  });
}
