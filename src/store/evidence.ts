// What an agent's hooks have said about a task. It is not synced: without it, the screen still tells.
import { LIMITS } from '../message/limits.ts';
import { appendTo, parseRecord, readRegular, statOf } from './files.ts';
import type { Layout } from './layout.ts';

export interface Evidence {
  event: 'accepted' | 'dialog' | 'ended' | 'failed';
  session: string;
  /** The reply or the error that ended a turn. */
  text: string;
  at: number;
}

/** False when the queue has no such unfinished message. */
export function addEvidence(layout: Layout, id: string, evidence: Evidence): boolean {
  if (!statOf(layout.open(id))?.isFile()) return false;
  appendTo(layout.hooks(id), `\n${JSON.stringify(evidence)}\n`);
  return true;
}

export function readEvidence(layout: Layout, id: string): Evidence[] {
  const data = statOf(layout.hooks(id)) && readRegular(layout.hooks(id), LIMITS.messageBytes);
  return (data?.toString().match(/[^\n]+/g) ?? []).flatMap((line) => {
    const evidence = parseRecord<Evidence>(line);
    return typeof evidence?.text === 'string' ? evidence : [];
  });
}
