// Which task each agent's session is on. The hook at a turn's end is told the session, and not the prompt.
import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Address } from '../message/frame.ts';
import { inFolder, listFolder, readNote, remove, statOf } from './files.ts';

const KEPT_MS = 7 * 24 * 60 * 60_000;

const folder = (): string => join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'swarmq/sessions');

const pathOf = (session: string): string => join(folder(), session.replace(/\W/g, '_'));

export const readSession = (session: string): Address | undefined =>
  JSON.parse(readNote(pathOf(session)) || 'null') ?? undefined;

export const forgetSession = (session: string): void => remove(pathOf(session));

export function rememberSession(session: string, address: Address): void {
  if (!statOf(pathOf(session))) {
    for (const old of listFolder(folder()))
      if (Date.now() - Number(statOf(pathOf(old))?.mtimeMs) > KEPT_MS) forgetSession(old);
  }
  inFolder(pathOf(session), () => writeFileSync(pathOf(session), JSON.stringify(address)));
}
