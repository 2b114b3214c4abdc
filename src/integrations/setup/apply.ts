import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { nonce } from '../../message/names.ts';
import { ifPresent, remove, unless } from '../../store/disk/files.ts';
import type { Edit } from './plan.ts';

/** Writes every new text beside its file before it renames any, so a folder that refuses changes nothing. */
export function applyEdits(edits: Edit[]): void {
  const changes = edits
    .filter(({ before, after }) => before !== after)
    .map((edit) => ({ ...edit, staged: join(dirname(edit.target), `.swarmq-${nonce()}`) }));
  try {
    for (const { target, staged, after } of changes) if (after !== undefined) writeLike(target, staged, after);
    for (const { target, staged, after } of changes) {
      if (after === undefined) fs.unlinkSync(target);
      else fs.renameSync(staged, target);
    }
  } finally {
    for (const { staged } of changes) remove(staged);
    for (const { path, base } of changes) removeEmpty(dirname(path), base);
  }
}

function writeLike(target: string, staged: string, text: string): void {
  const old = ifPresent(() => fs.statSync(target));
  fs.mkdirSync(dirname(staged), { recursive: true });
  // Settings can hold keys, so the copy is private until it has the old file's owner and mode.
  fs.writeFileSync(staged, text, { flag: 'wx', mode: old ? 0o600 : 0o666, flush: true });
  if (!old) return;
  unless(['EPERM', 'EINVAL'], () => fs.chownSync(staged, old.uid, old.gid));
  fs.chmodSync(staged, old.mode);
}

function removeEmpty(folder: string, base: string): void {
  try {
    for (let at = folder; at.length > base.length; at = dirname(at)) fs.rmdirSync(at);
  } catch {
    // It holds something else, or is a link.
  }
}
