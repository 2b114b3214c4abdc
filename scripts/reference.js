// Writes docs/reference.md from the CLI's own help. With --check, it only fails if that page is stale.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const PAGE = 'docs/reference.md';
const SERVER_FLAGS = 'Through a NATS server:';
const shared = new Set();

async function describe(path) {
  const { stdout } = await promisify(execFile)(process.execPath, ['dist/swarmq.cjs', ...path, '--help']);
  const parts = stdout.trim().split('\n\n');
  const children = parts.find((part) => part.startsWith('Commands:'))?.match(/(?<=^ {2})[\w-]+/gm) ?? [];
  const own = parts.flatMap((part) => {
    if (part.startsWith('Global Options:')) return [];
    if (!part.startsWith(SERVER_FLAGS)) return part;
    shared.add(part);
    return 'It also takes the flags of a NATS server.';
  });
  const below = await Promise.all(children.filter((name) => name !== 'help').map((name) => describe([...path, name])));
  return [section(['swarmq', ...path].join(' '), own.join('\n\n')), ...below].join('\n');
}

const section = (title, text) => `## ${title}\n\n\`\`\`text\n${text}\n\`\`\`\n`;

const commands = await describe([]);
const page = `# Reference

Every command and flag, as \`--help\` prints them. \`npm run docs\` writes this page. The options of \`enqueue\`, from \`id\` to
\`notify\`, are also the keys of a [message's front matter](messages.md).

${commands}
${section('The flags of a NATS server', [...shared].sort((a, b) => a.length - b.length || (a < b ? -1 : 1))[0])}`;

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) {
  console.error(`${PAGE} is stale. Run \`npm run docs\`.`);
  process.exitCode = 1;
}
