import { EXIT } from '../message/errors.ts';
import { rulesOf } from '../message/states.ts';
import { FolderHints } from '../store/hints.ts';
import type { Stored } from '../store/journal.ts';
import { Alarm } from './alarm.ts';
import { tryFindMessage, upToDate } from './lookup.ts';
import type { Queue } from './queue.ts';

export interface WaitOptions {
  /** Return when one has ended, not all. */
  any?: boolean | undefined;
  /** Wait through questions. */
  final?: boolean | undefined;
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

export interface Waited {
  messages: Stored[];
  exitCode: number;
}

const POLL_MS = 100;

/** Blocks until the messages have ended, or one of them asks a question. */
export async function waitFor(queue: Queue, refs: string[], options: WaitOptions = {}): Promise<Waited> {
  const { timeoutMs = Number.POSITIVE_INFINITY, signal } = options;
  const deadline = performance.now() + timeoutMs;
  const alarm = new Alarm();
  const hints = new FolderHints();
  // A name is resolved once: a later drop under it is another message.
  let found: (Stored | undefined)[] = [];
  try {
    for (;;) {
      hints.watch(queue.layout.open(), (id) => found.some((message) => message?.id === id) && alarm.ring());
      found = refs.map((ref, index) => (found[index] ? upToDate(queue, found[index]) : tryFindMessage(queue, ref)));
      const messages = found.filter((message) => message !== undefined);
      const exitCode = verdict(found, options);
      if (exitCode !== undefined) return { messages, exitCode };
      if (performance.now() >= deadline) return { messages, exitCode: EXIT.timeout };
      await alarm.sleep(Math.min(POLL_MS, deadline - performance.now()), signal);
      signal?.throwIfAborted();
    }
  } finally {
    hints.close();
  }
}

function verdict(messages: (Stored | undefined)[], { any, final }: WaitOptions): number | undefined {
  const codes = messages.map((message) => message && rulesOf(message).exit);
  if (!final && codes.includes(EXIT.question)) return EXIT.question;
  const ended = codes.filter((code): code is number => code !== undefined && code !== EXIT.question);
  return ended.length >= (any ? 1 : messages.length) ? Math.max(...ended) : undefined;
}
