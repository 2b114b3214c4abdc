// Usage: npm run test:mutants -- [promise...]
// Breaks each promise in a copy of the source, one place at a time. A test has to fail every time.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { MUTANTS } from './mutants.js';

const wanted = process.argv.slice(2).map(Number);
const cwd = fs.mkdtempSync(join(tmpdir(), 'swarmq-mutants-'));
const node = (...args) => spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
try {
  for (const name of fs.readdirSync('.')) {
    if (name === 'node_modules') fs.symlinkSync(fs.realpathSync(name), join(cwd, name));
    else if (!name.startsWith('.') && name !== 'dist') fs.cpSync(name, join(cwd, name), { recursive: true });
  }
  for (const mutant of MUTANTS.filter(({ promise }) => wanted.length === 0 || wanted.includes(promise))) {
    const failed = tryMutant(mutant);
    console.log(`Promise ${mutant.promise}, ${mutant.harm}: ${failed ? `caught by ${failed}` : 'NOT CAUGHT'}`);
    if (!failed) process.exitCode = 1;
  }
} finally {
  fs.rmSync(cwd, { recursive: true });
}

/** Gives the test that failed, if one did. */
function tryMutant({ file, from, to, tests }) {
  const source = fs.readFileSync(join('src', file), 'utf8');
  if (source.split(from).length !== 2) throw new Error(`${file} does not have this once: ${from}`);
  fs.writeFileSync(join(cwd, 'src', file), source.replace(from, to));
  const built = node('scripts/build.js');
  if (built.status !== 0) throw new Error(built.stderr);
  const { stdout, stderr } = node(
    'node_modules/vitest/vitest.mjs',
    'run',
    '--project',
    'core',
    '--bail',
    '1',
    ...tests,
  );
  fs.writeFileSync(join(cwd, 'src', file), source);
  return /FAIL.*?(test\/\S+ > .*)/.exec(stripVTControlCharacters(stdout + stderr))?.[1];
}
