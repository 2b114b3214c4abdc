// Looks at one worker's pane again and again, and knows how lately anything has happened in it.
import type { Worker } from '../store/config.ts';
import type { Look, Panes } from './panes.ts';

const SETTLING: Look = { state: 'busy', rule: 'settling', reason: 'it has just been given mail' };
const MODE_LIFE_MS = 5000;

export class Lookout {
  readonly #panes: Panes;
  #stirredAt = 0;
  #unsettledUntil = 0;
  #shown: string | undefined;
  #confirmed: { at: number; look: Look } | undefined;

  constructor(panes: Panes) {
    this.#panes = panes;
  }

  /** How long the pane has been as it is. */
  get calmMs(): number {
    return performance.now() - this.#stirredAt;
  }

  stir(): void {
    this.#stirredAt = performance.now();
  }

  /** Some agents look idle for a moment after Enter. */
  noteDelivery(settleMs: number): void {
    this.stir();
    this.#unsettledUntil = performance.now() + settleMs;
  }

  /** `isHasty` believes an idle screen without asking the terminal, for a caller that will ask before it acts. */
  async look(worker: Worker, isHasty: boolean): Promise<Look> {
    const glance = await this.#panes.glance(worker);
    const shown = [glance.reason, glance.view?.pane.cursorX, ...(glance.view?.screen.rows ?? [])].join('\n');
    if (shown !== this.#shown) {
      [this.#shown, this.#confirmed] = [shown, undefined];
      this.stir();
    }
    if (glance.state !== 'idle') this.#unsettledUntil = 0;
    if (performance.now() < this.#unsettledUntil) return { ...glance, ...SETTLING };
    if (glance.state === 'idle' ? isHasty : this.calmMs < 100) return glance;

    // The terminal's mode costs a process. The longer a screen has stood, the less likely that is to change under it.
    const life = Math.min(MODE_LIFE_MS, this.calmMs / 2);
    if (!this.#confirmed || performance.now() - this.#confirmed.at > life) {
      this.#confirmed = { at: performance.now(), look: await this.#panes.confirm(worker, glance) };
    }
    const { state, rule, reason } = this.#confirmed.look;
    return { ...glance, state, rule, reason };
  }
}
