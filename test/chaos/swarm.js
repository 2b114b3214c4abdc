// The workers and the mail of a round of chaos.
import { readdirSync } from 'node:fs';
import { until } from '../support/until.js';

const NAMES = ['a', 'b', 'c', 'd'];
const ADDRESSES = [...NAMES, 'pool'];
const BACKLOG = 40;

export const bodyOf = (n) => `Job <${n}> ${'é$x '.repeat(n % 9)}end`;

export class Swarm {
  /** The names of the tasks that their senders were told are accepted. */
  sent = [];
  agents = [];

  constructor(world, random) {
    Object.assign(this, { world, random });
  }

  /** Starts each worker, and binds it. What one received before stays in `agents`. */
  async start() {
    const { world } = this;
    this.workers = [];
    for (const [index, name] of NAMES.entries()) {
      const look = index % 2 ? 'line' : 'box';
      const agent = world.fake(`${name}${this.agents.length}`, { look });
      agent.pane = world.open(agent.command);
      await until(agent.isReady);
      await world.bind(
        name,
        agent.pane,
        '--pool',
        'pool',
        ...(look === 'box' ? ['--agent', 'claude'] : ['--prompt', '^> ']),
      );
      this.agents.push(agent);
      this.workers.push(agent);
    }
  }

  get backlog() {
    const files = ADDRESSES.flatMap((address) => readdirSync(this.world.path('inbox', address)));
    const waiting = readdirSync(this.world.path('store/open'));
    return files.length + waiting.length;
  }

  next() {
    const n = this.sent.length;
    const address = this.random.pick(ADDRESSES);
    this.sent.push(`${address}/job${n}`);
    return { address, name: `job${n}`, body: bodyOf(n) };
  }

  /** Tops the queue up, but not past `total` tasks. */
  feed(total) {
    for (let room = BACKLOG - this.backlog; room > 0 && this.sent.length < total; room--) {
      const { address, name, body } = this.next();
      this.world.drop(address, `${name}.md`, body);
    }
  }
}
