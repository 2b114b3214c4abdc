// A team of real agents in the lab. They share one scratch HOME and one project, and `up`, the watcher and the team's
// own tmux server all run inside the lab's namespace.
import { execFileSync, spawn } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CLI, Project } from '../support/project.js';
import { until } from '../support/until.js';
import { HANDS } from './hands.js';
import { AGENTS } from './lab/agents.js';
import { startLab } from './lab/lab.js';
import { agentBin, NODE_BIN } from './lab/paths.js';
import { expectInstalled, merge, writeFiles } from './lab/start-agent.js';

/** One about the folder, and one about hooks or the queue's folder. */
const MOST_QUESTIONS = 2;

/**
 * `workers` has each worker's keys for the team file, where `agent` names one of the lab's and `args` add to its own.
 * `team` has the file's other keys, `settings` add to the files in HOME, and `files` are committed to the project.
 * `trusted` is whether the agents know the project. Nothing runs until `up`.
 */
export async function startTeamRig(workers, { team = {}, settings = {}, files = {}, trusted = true } = {}) {
  const latest = process.env.SWARMQ_LATEST === '1';
  const agents = [...new Set(Object.values(workers).map(({ agent }) => agent))].filter((name) => name in AGENTS);
  for (const name of agents) expectInstalled(name, latest);
  const lab = await startLab();
  try {
    const [home, folder, bin, socket] = ['home', 'project', 'bin', 'team.sock'].map((name) => join(lab.dir, name));
    const PATH = [bin, ...agents.map((name) => agentBin(name, latest)), NODE_BIN, '/usr/bin', '/bin'].join(':');
    const project = new Project({ folder, through: lab.inside });
    project.env = { PATH, HOME: home, TMPDIR: join(home, 'tmp'), LANG: 'C.UTF-8' };
    mkdirSync(project.env.TMPDIR, { recursive: true });

    const own = agents.map((name) => AGENTS[name].files({ project: folder, trusted }));
    writeFiles(home, { ...merge(Object.assign({}, ...own), settings), '.bash_profile': `PATH=${PATH}\n` });
    for (const name of agents) writeFiles('/', HANDS[name].offlineFiles?.({ home, folder: home }) ?? {});
    writeFiles(bin, { swarmq: `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n` });
    chmodSync(join(bin, 'swarmq'), 0o755);
    const entries = Object.entries(workers).map(([name, keys]) => [name, entryOf(keys)]);
    writeFiles(folder, { ...files, 'swarmq.team.yaml': { socket, ...team, workers: Object.fromEntries(entries) } });

    const rig = { lab, project, home, ...helpers({ lab, project, socket, workers }) };
    project.screens = rig.screens;
    rig.git('init', '-q', '-b', 'main');
    rig.git('add', '.');
    rig.git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Begin');
    return rig;
  } catch (error) {
    await lab.stop();
    throw error;
  }
}

/** The keys of a worker that gives up on an API error soon, and whose sandbox, if any, ends at its own folder. */
export function unattendedWorker(agent) {
  const { confined = [], unattended } = HANDS[agent];
  return { agent, args: [...(unattended.args ?? []), ...confined], env: unattended.env };
}

function entryOf({ agent, args = [], env, ...keys }) {
  const known = AGENTS[agent];
  if (!known) return { agent, env, ...keys };
  return { run: [known.command, ...known.args, ...args], env: { ...known.env, ...env }, ...keys };
}

function helpers({ lab, project, socket, workers }) {
  const options = { env: project.env, cwd: project.folder, encoding: 'utf8', stdio: 'pipe' };
  // -N: were the server gone, tmux would otherwise start another, outside the namespace.
  const tmux = (...args) => execFileSync('tmux', ['-u', '-N', '-S', socket, ...args], options).trimEnd();
  const paneOf = async (worker) => (await project.json('status')).workers.find(({ name }) => name === worker).pane;
  const panes = () => tmux('list-panes', '-a', '-F', '#{pane_id}').split('\n');
  const screenOf = (pane) => tmux('capture-pane', '-p', '-t', pane);

  // An interrupted test run never calls stop(), and a team would keep itself running.
  const guard = 'tail --pid="$0" -f /dev/null && exec "$@"';
  const [enter, ...words] = [...lab.inside, 'sh', '-c', guard, `${process.pid}`, process.execPath, CLI, 'down'];
  spawn(enter, words, { ...options, stdio: 'ignore', detached: true }).unref();

  function screens() {
    const log = project.read('store/watcher.log')?.slice(-2000);
    try {
      return [log, ...panes().map(screenOf)].join('\n');
    } catch (error) {
      return `${log}\n${error.message}`;
    }
  }

  const agentOf = (worker) => (workers[worker] ?? workers[worker.replace(/-\d+$/, '')]).agent;

  /** Trusts the folder and the hooks where a worker asks, as a person would. */
  async function answer({ name, pane }) {
    const [{ trustDialog } = {}, { trusts, review, grant } = {}] = [AGENTS[agentOf(name)], HANDS[agentOf(name)]];
    function nextKey() {
      const screen = screenOf(pane);
      const { option, saving } = [review, grant].find((each) => each?.dialog.test(screen)) ?? {};
      // A dialog that is saving the answer shows no numbers, but its option has been selected.
      if (option) return screen.includes(`› ${option}.`) || saving?.test(screen) ? 'Enter' : `${option}`;
      if (trustDialog?.test(screen)) return trusts.test(screen) ? 'Enter' : 'Down';
    }
    await until(async () => {
      const key = nextKey();
      if (!key) return true;
      tmux('send-keys', '-t', pane, key);
      // A dialog ignores keys for its first moments, and a key too many would be left as a draft.
      await until(() => nextKey() !== key, undefined, 4000).catch(() => {});
    }, screens);
  }

  return {
    tmux,
    paneOf,
    screenOf,
    screens,
    git: (...args) => execFileSync('git', args, options),
    /** Brings the team up, through the agents' questions about trust. Gives what the first `up` said. */
    async up() {
      const first = await project.run('up');
      let last = first;
      for (let round = 0; last.code === 3 && round < MOST_QUESTIONS; round++) {
        await Promise.all((await project.json('status')).workers.map(answer));
        last = await project.run('up');
      }
      if (last.code !== 0) throw new Error(`up exited ${last.code}: ${last.stderr}${last.stdout}\n${screens()}`);
      return first;
    },
    /** The marks in each main request that has this one: what the model then knew of its conversation. */
    conversations: (mark) =>
      lab
        .requests()
        .filter(({ main, marks }) => main && marks?.includes(mark))
        .map(({ marks }) => [...new Set(marks)]),
    /** The process that a worker's command started. */
    async pidOf(worker) {
      const { command, title = command } = AGENTS[agentOf(worker)];
      return findProcess(Number(tmux('display-message', '-p', '-t', await paneOf(worker), '#{pane_pid}')), title);
    },
    /** As a power cut would, but for the agents' hang-up. */
    async killTmuxAndWatcher(watcher) {
      const pids = [
        watcher ?? (await project.json('status')).watcher.pid,
        Number(tmux('display-message', '-p', '#{pid}')),
      ];
      for (const pid of pids) process.kill(pid, 'SIGKILL');
      await until(async () => !(await project.json('status')).watcher.running);
    },
    async stop() {
      await project.close();
      await lab.stop();
    },
  };
}

function findProcess(pid, command) {
  const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0', 2);
  if (words.some((word) => basename(word) === command)) return pid;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.map((child) => findProcess(Number(child), command)).find(Boolean);
}
