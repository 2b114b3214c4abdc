import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmdirSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SwarmqError, shown } from '../message/errors.ts';

/** The number of a group that this user may give files to. chgrp knows both, on any system and any user database. */
export function groupId(name: string): number {
  const probe = mkdtempSync(join(tmpdir(), 'swarmq-'));
  try {
    const env = { PATH: `${process.env.PATH}:/bin:/usr/bin` };
    const { status, stderr } = spawnSync('chgrp', ['--', name, probe], { env, encoding: 'utf8' });
    if (status === 0 && name !== '') return statSync(probe).gid;
    if (/not permitted|not a member/i.test(stderr))
      throw new SwarmqError(`you are not in the group ${shown(name)}`, 'Join it, and log in again.');
    throw new SwarmqError(`no group is called ${shown(name)}`, 'Give the name or number of one that `id` lists.');
  } finally {
    rmdirSync(probe);
  }
}
