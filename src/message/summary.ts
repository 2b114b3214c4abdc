import type { Kind, Priority } from './kinds.ts';
import { expiresAt, type Message } from './message.ts';
import { isFinal, type State } from './states.ts';
import { isoTime } from './time.ts';

/** A message as commands print it. */
export interface Summary {
  id: string;
  /** The name of its file's markers, if it was dropped. */
  name: string | null;
  /** The address: a worker or a pool. */
  worker: string;
  /** The member that took a pool's message. */
  member: string | null;
  kind: Kind;
  from: string;
  priority: Priority;
  state: State;
  final: boolean;
  reason: string;
  text: string;
  arrived: string;
  expires: string | null;
  updated: string;
}

/** The reason of waiting mail, where no better one is known. */
export const ITS_TURN = 'it is waiting its turn';

export const summaryOf = (message: Message): Summary => ({
  id: message.id,
  name: message.drop?.name ?? null,
  worker: message.worker,
  member: message.attempt?.worker ?? null,
  kind: message.kind,
  from: message.from,
  priority: message.priority,
  state: message.state,
  final: isFinal(message),
  reason: message.state === 'queued' ? ITS_TURN : message.reason,
  text: message.text,
  arrived: isoTime(message.arrived),
  expires: Number.isFinite(expiresAt(message)) ? isoTime(expiresAt(message)) : null,
  updated: isoTime(message.history.at(-1)?.at ?? message.arrived),
});
