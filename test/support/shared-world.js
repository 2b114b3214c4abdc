// A world whose queue and tmux belong to one user, and are shared with two others. None is root or has a name.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test as base } from 'vitest';
import { CLI } from './project.js';
import { program, World } from './world.js';

export const GROUP = 61_000;
export const [OWNER, GUEST, RIVAL, STRANGER] = [61_001, 61_002, 61_003, 61_004];

const becoming = (uid) => [`--reuid=${uid}`, `--regid=${uid}`, `--groups=${uid === STRANGER ? uid : GROUP}`];

class SharedWorld extends World {
  #running = new Set();

  constructor() {
    super();
    // The checkout, and Node too, may be in root's home.
    for (const from of [CLI, program('agent.cjs')])
      fs.cpSync(dirname(from), join(this.folder, 'bin'), { recursive: true });
    this.write(join(this.folder, 'bin/package.json'), '{"type":"module"}');
    const isUsable = spawnSync('setpriv', [...becoming(GUEST), 'test', '-x', process.execPath]).status === 0;
    this.node = isUsable ? process.execPath : join(this.folder, 'bin/node');
    if (!isUsable) fs.copyFileSync(process.execPath, this.node);
    execFileSync('chmod', ['-R', 'a+rX', this.folder]);
    fs.chownSync(this.folder, OWNER, OWNER);
    this.env.SWARMQ_ROOT = this.root;
  }

  #spawn(uid, argv, { input, env } = {}) {
    const variables = Object.entries({ ...this.env, ...env }).map((pair) => pair.join('='));
    const child = spawn('setpriv', [...becoming(uid), 'env', '-i', ...variables, ...argv], { cwd: this.folder });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    const running = {
      child,
      output,
      done: new Promise((end) => child.on('close', (code) => end({ code, ...output }))),
    };
    this.#running.add(running);
    return running;
  }

  start(args, { uid = OWNER, ...options } = {}) {
    return this.#spawn(uid, [this.node, join(this.folder, 'bin/swarmq.cjs'), ...args], options);
  }

  as(uid, ...args) {
    return this.start(args, { uid }).done;
  }

  /** Runs a line of shell in the queue's root. */
  sh(uid, line) {
    return this.#spawn(uid, ['sh', '-c', `cd queue && ${line}`]).done;
  }

  tmux(...args) {
    const env = { PATH: process.env.PATH, HOME: this.folder, SHELL: '/bin/sh', HISTFILE: '' };
    const argv = [...becoming(OWNER), 'tmux', '-u', '-f', '/dev/null', '-S', this.socket, ...args];
    return execFileSync('setpriv', argv, { env, cwd: this.folder, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  fake(name, behaviour) {
    const agent = super.fake(name, behaviour);
    for (const file of agent.command.slice(2, 4)) fs.chownSync(file, OWNER, OWNER);
    return { ...agent, command: [this.node, join(this.folder, 'bin/agent.cjs'), ...agent.command.slice(2)] };
  }

  async close() {
    for (const { child } of this.#running) child.kill('SIGKILL');
    await Promise.all([...this.#running].map(({ done }) => done));
    await super.close();
  }
}

const canSwitchUser = process.getuid() === 0 && spawnSync('setpriv', [...becoming(GUEST), 'true']).status === 0;

/** A test with `world`, whose queue is not shared yet. */
export const test = base.extend({
  world: async ({ skip }, use) => {
    skip(!canSwitchUser, 'other users can be tried only by root, with setpriv');
    const world = new SharedWorld();
    await world.ok('init');
    await use(world);
    await world.close();
  },
});
