// Reads what becomes of a worker's tasks from its pane: markers, silence, or the worker's end.
import { type Marker, readTurn, type Turn } from '../agents/markers.ts';
import { formatDuration } from '../message/duration.ts';
import { rulesOf, STATES } from '../message/states.ts';
import type { Worker } from '../store/config.ts';
import { jobOutput } from '../store/jobs.ts';
import { isKnownId, type Stored } from '../store/journal.ts';
import { hasUnreadReport, refresh } from '../store/refresh.ts';
import { type StateChange, transition } from '../store/transition.ts';
import type { Look, Panes, View } from './panes.ts';
import { packFor } from './parcel.ts';
import type { Queue } from './queue.ts';

const HISTORY_ROWS = 5000;
/** A marker's text can still be streaming in. */
const STEADY_MS = 250;
const LAST_WORDS_LINES = 40;

/** Follows one task, from look to look. */
export class Follower {
  readonly #queue: Queue;
  readonly #panes: Panes;
  readonly #idle = new Since();
  readonly #still = new Since();
  readonly #steady = new Since();
  #read: { key: string; turn: Turn } | undefined;

  constructor(queue: Queue, panes: Panes) {
    this.#queue = queue;
    this.#panes = panes;
  }

  /** Other mail has begun a new turn, so the worker's silence starts over. */
  restart(): void {
    this.#idle.of(undefined);
  }

  async follow(worker: Worker | undefined, task: Stored, look: Look): Promise<void> {
    const { layout, config } = this.#queue;
    const quiet = config.settings.unreported_after;
    const isOwnPane = look.view?.pane.server === task.attempt?.server && look.view?.pane.id === task.attempt?.pane;
    const hasVanished = look.state === 'gone' || (look.view !== undefined && !isOwnPane);
    const shown = look.view?.screen.rows.join('\n');
    // A draft hides whether some agents are working, but they cannot work for long and draw nothing.
    const isStill = this.#still.of(shown) >= quiet && look.view?.reading.state === 'draft';
    const isOver = hasVanished || isStill || (look.state === 'copy-mode' ? look.view?.reading : look)?.state === 'idle';
    const idleFor = this.#idle.of(look.state === 'idle' ? task.history.length : undefined);

    const turn = worker && isOwnPane ? await this.#turn(worker, task, look.view as View, isOver) : undefined;
    const marker = turn?.markers.at(-1);
    const isSteady = this.#steady.of(marker && marker.line + marker.text) >= STEADY_MS;
    if (marker && isNews(task, marker) && (isOver || (isSteady && STATES[marker.state].holdsWorker))) {
      const { state, text } = marker;
      transition(layout, task, { state, text, reply: turn?.reply ?? '', via: 'screen', basis: task.history.length });
      return;
    }

    const isSilent = idleFor >= quiet && (task.state === 'delivered' || task.state === 'ack');
    if (!rulesOf(task).holdsWorker || !(hasVanished || isSilent)) return;
    const reason = hasVanished
      ? `the worker vanished before it reported${look.state === 'gone' ? `: ${look.reason}` : ''}`
      : `the worker was idle for ${formatDuration(quiet)} with no report`;
    this.#giveUp(task, reason, (turn ?? this.#read?.turn)?.reply ?? jobOutput(layout, task.id));
  }

  #giveUp(task: Stored, reason: string, reply: string): void {
    const { layout } = this.#queue;
    if (refresh(layout, task).bytes !== task.bytes || hasUnreadReport(layout, task)) return;
    const text = reply.split('\n').slice(-LAST_WORDS_LINES).join('\n');
    const change: StateChange = { state: 'unreported', reason, text, reply, basis: task.history.length };
    transition(layout, task, change);
  }

  async #turn(worker: Worker, task: Stored, view: View, isOver: boolean): Promise<Turn | undefined> {
    const { layout } = this.#queue;
    const driver = this.#panes.driver(worker);
    const key = `${isOver} ${view.pane.history} ${view.screen.rows.join('\n')}`;
    if (!driver.dialect || this.#read?.key === key) return this.#read?.turn;
    const parcel = packFor(layout, worker, driver, task);
    const wanted = {
      id: task.id,
      pasted: 'parts' in parcel ? parcel.parts.join('') : '',
      stale: task.attempt?.stale ?? [],
      isOtherId: (word: string) => isKnownId(layout, word),
    };
    let turn = readTurn(driver.transcript(view.screen, view.reading), wanted, driver.dialect);
    if (isOver && !turn.frameInView && view.pane.history !== '0') {
      const deep = (await this.#panes.glance(worker, HISTORY_ROWS)).view;
      if (deep) turn = readTurn(driver.transcript(deep.screen, deep.reading), wanted, driver.dialect);
    }
    this.#read = { key, turn };
    return turn;
  }
}

/** A marker stays on the screen after it has been read, and must not undo what has been reported since. */
function isNews({ history, state }: Stored, marker: Marker): boolean {
  const last = history.findLast(({ via }) => via === 'screen');
  if (last?.state === marker.state && last.text === marker.text) return false;
  return marker.state !== 'ack' || state === 'delivered' || history.at(-1) === last || !STATES[state].holdsWorker;
}

/** Times how long a value has stayed the same. Undefined is no value, and never lasts. */
class Since {
  #value: unknown;
  #start = 0;

  of(value: unknown): number {
    if (value !== this.#value) [this.#value, this.#start] = [value, performance.now()];
    return value === undefined ? -1 : performance.now() - this.#start;
  }
}
