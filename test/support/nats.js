// Real NATS servers on loopback, a link that can be cut, and the bridges and senders that use them.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { openQueue } from '../../dist/index.js';
import { Project } from './project.js';
import { until } from './until.js';

/** Below the range that the system gives out, so that it is still free when its server is started again. */
export async function freePort() {
  for (;;) {
    const probe = createServer().listen(10_000 + Math.floor(Math.random() * 22_000), '127.0.0.1');
    const isFree = await once(probe, 'listening').then(Boolean, () => false);
    if (!isFree) continue;
    const { port } = probe.address();
    await new Promise((resolve) => probe.close(resolve));
    return port;
  }
}

class NatsServer {
  log = '';

  constructor(project, port, config) {
    this.port = port;
    this.url = `nats://127.0.0.1:${port}`;
    this.store = join(project.folder, `nats-${port}`);
    project.write(`${this.store}.conf`, `listen: 127.0.0.1:${port}\nserver_name: n${port}\n${config}\n`);
  }

  async start({ jetstream = true } = {}) {
    const args = ['-c', `${this.store}.conf`, ...(jetstream ? ['-js', '-sd', this.store] : [])];
    const from = this.log.length;
    this.child = spawn('nats-server', args, { env: { PATH: `${process.env.PATH}:/usr/sbin` } });
    this.child.stderr.on('data', (text) => {
      this.log += text;
    });
    await until(
      () => this.log.includes('Server is ready', from),
      () => `nats-server: ${this.log}`,
    );
    return this;
  }

  async kill() {
    const { child } = this;
    this.child = undefined;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }
}

/** Passes connections on to a server, until it is cut. */
class Link {
  #sockets = new Set();
  /** `silent` loses all that is sent, as when a machine sleeps. `refused` ends every connection. */
  #state = 'up';

  async open(server) {
    this.listener = createServer({ noDelay: true }, (near) => {
      const far = connect({ port: server.port, host: '127.0.0.1', noDelay: true });
      for (const [from, to] of [
        [near, far],
        [far, near],
      ]) {
        this.#sockets.add(from);
        from.on('data', (data) => this.#state === 'up' && to.write(data)).on('error', () => {});
        from.on('close', () => this.#sockets.delete(from) && to.destroy());
      }
      if (this.#state === 'refused') near.destroy();
    }).listen(0, '127.0.0.1');
    await once(this.listener, 'listening');
    this.url = `nats://127.0.0.1:${this.listener.address().port}`;
    return this;
  }

  set(state) {
    this.#state = state;
    // A stream that has lost bytes cannot go on.
    if (state !== 'silent') for (const socket of this.#sockets) socket.destroy();
  }

  kill() {
    this.set('refused');
    this.listener.close();
  }
}

/** A machine with no queue and no tmux, which also keeps the servers. */
export class Network extends Project {
  #parts = [];

  constructor() {
    super();
    this.env = { HOME: this.folder, PATH: this.folder };
  }

  async server(config = '', options = {}) {
    const server = new NatsServer(this, await freePort(), config);
    this.#parts.push(server);
    this.env.SWARMQ_SERVER = server.url;
    return server.start(options);
  }

  async cluster() {
    const ports = await Promise.all([0, 1, 2].map(freePort));
    const routes = ports.map((port) => `nats://127.0.0.1:${port}`).join(', ');
    const servers = await Promise.all(
      ports.map((port) => this.server(`cluster { name: c, listen: 127.0.0.1:${port}, routes: [${routes}] }`)),
    );
    await until(() => servers.some(({ log }) => /JetStream cluster (new )?metadata leader/.test(log)));
    this.env.SWARMQ_SERVER = servers.map(({ url }) => url).join();
    return servers;
  }

  async link(server) {
    this.#parts.push(await new Link().open(server));
    return this.#parts.at(-1);
  }

  /** Starts a bridge for a world's queue, and waits until it has announced its workers. */
  async bridge(world, flags = [], server = this.env.SWARMQ_SERVER) {
    const bridge = world.start(['bridge', '--server', server, ...flags]);
    await until(
      () => bridge.output.stderr.includes('bridging'),
      () => `the bridge: ${bridge.output.stderr}`,
    );
    const kill = (signal = 'SIGKILL') => bridge.child.kill(signal) && bridge.done;
    return { ...bridge, kill };
  }

  /** Sends through the library, which starts no process. */
  async enqueue(worker, body, options) {
    return (await openQueue({ server: this.env.SWARMQ_SERVER })).enqueue(worker, body, options);
  }

  /** The same, and waits until the task is done. */
  async complete(worker, body, options) {
    const queue = await openQueue({ server: this.env.SWARMQ_SERVER });
    const result = await queue.wait((await queue.enqueue(worker, body, options)).id);
    if (result.state !== 'done') throw new Error(`It did not end well: ${JSON.stringify(result)}`);
  }

  reaches(id, state) {
    return until(
      async () => {
        const message = await this.json('poll', id);
        return message.state === state && message;
      },
      async () => `${id} to be ${state}: ${(await this.run('poll', id)).stdout}`,
    );
  }

  async close() {
    await super.close();
    await Promise.all(this.#parts.map((part) => part.kill()));
    await rm(this.folder, { recursive: true, force: true });
  }
}
