// Copilot CLI's `Stop` has no reply, but names the session's log of events, which has.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Payload } from './payload.ts';

/** A log grows for as long as its session, and only its end matters. */
const TAIL_BYTES = 4 * 1024 * 1024;
/** The log runs about 100 ms behind. Until it records this hook, its last reply may be an earlier turn's. */
const CATCH_UP_MS = 2000;
const POLL_MS = 20;
const MESSAGE = /^\{"type":"(user|assistant)\.message"/;
const STOP_HOOK = /^\{"type":"hook\.start".*"hookType":"agentStop"/;

interface LogEvent {
  type?: string;
  timestamp?: string;
  /** Set, like `parentToolCallId`, on what a sub-agent says. */
  agentId?: string;
  data?: { content?: unknown; parentToolCallId?: string; toolRequests?: unknown[] };
}

/** Undefined if the log does not end in this turn's last message. The screen is then read instead. */
export async function loggedReply({ transcript_path: path, timestamp }: Payload): Promise<string | undefined> {
  if (!path || basename(path) !== 'events.jsonl' || !timestamp) return undefined;
  const deadline = Date.now() + CATCH_UP_MS;
  do {
    try {
      const lines = tailOf(path).split('\n');
      if (Date.parse(lastEvent(lines, STOP_HOOK).timestamp ?? '') >= Date.parse(timestamp)) return replyIn(lines);
    } catch {
      // The file, or the rest of a line, is not written yet.
    }
    await sleep(POLL_MS);
  } while (Date.now() < deadline);
  return undefined;
}

const lastEvent = (lines: string[], kind: RegExp): LogEvent =>
  JSON.parse(lines.findLast((line) => kind.test(line)) ?? '{}');

function replyIn(lines: string[]): string | undefined {
  const { type, agentId, data = {} } = lastEvent(lines, MESSAGE);
  const isLast = type === 'assistant.message' && !agentId && !data.parentToolCallId && !data.toolRequests?.length;
  return isLast && typeof data.content === 'string' ? data.content : undefined;
}

function tailOf(path: string): string {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    return tail.toString('utf8', 0, readSync(file, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(file);
  }
}
