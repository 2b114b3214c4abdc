// Usage: precompile.js BUNDLE.js. Runs the commands that must start quickest, and saves the code that V8 compiled.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Script } from 'node:vm';

const [filename] = process.argv.slice(2);
const script = new Script(readFileSync(filename, 'utf8'), { filename });
const root = mkdtempSync(join(tmpdir(), 'swarmq-build-'));
const worker = "{ agent: shell, pane: '%0', socket: none, program: bash }";
writeFileSync(join(root, 'swarmq.yaml'), `# A queue\nversion: 1\nsettings:\n  ttl: 1h\nworkers:\n  w: ${worker}\n`);

for (const line of ['enqueue w true --id job', 'poll job', 'report job done', 'cancel job', 'wait job']) {
  process.argv = [process.execPath, filename, ...line.split(' '), '--root', root];
  script.runInThisContext()(createRequire(import.meta.url), filename);
  await sleep(20);
}
process.once('beforeExit', () => {
  writeFileSync(filename.replace(/\.js$/, '.cache'), script.createCachedData());
  rmSync(root, { recursive: true });
  process.exitCode = 0;
});
