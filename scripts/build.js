// Bundles the CLI and the library. Each command is a chunk of its own, so a quick one does not pay to load the watcher.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const OPTIONS = {
  bundle: true,
  minifySyntax: true,
  minifyWhitespace: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // Some dependencies are CommonJS, and ask for Node's own modules with require.
  banner: { js: "import{createRequire as $require}from'node:module';const require=$require(import.meta.url);" },
};

// The hook runs at every tool call. It shares no chunk, so it loads one small file and only the built-ins that it uses.
const LEAN_HOOK = {
  name: 'lean-hook',
  setup({ onResolve }) {
    onResolve({ filter: /broker\/steer\.ts$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './hook-steer.js', external: true } : undefined,
    );
    onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false }));
  },
};

mkdirSync('dist', { recursive: true });
const staged = mkdtempSync('dist/.build-');
try {
  const entryPoints = { swarmq: 'cli/main.ts', 'stand-in': 'cli/demo/stand-in.ts' };
  await build({ ...OPTIONS, outdir: staged, entryPoints, splitting: true });
  const hook = { 'swarmq-hook': 'cli/hook.ts', 'hook-steer': 'src/broker/steer.ts' };
  await build({ ...OPTIONS, outdir: staged, entryPoints: hook, plugins: [LEAN_HOOK] });
  // Apart too: the MCP SDK would swell the chunks of zod that every command loads.
  const apart = { index: 'src/index.ts', 'mcp-server': 'src/integrations/mcp/server.ts' };
  await build({ ...OPTIONS, outdir: staged, entryPoints: apart });
  // File by file, so that a command which starts meanwhile finds a bundle.
  const built = readdirSync(staged);
  for (const file of built) renameSync(`${staged}/${file}`, `dist/${file}`);
  for (const file of readdirSync('dist')) {
    if (file.endsWith('.js') && !built.includes(file)) rmSync(`dist/${file}`, { force: true });
  }
  execFileSync('node_modules/.bin/tsc', ['-p', 'tsconfig.types.json', '--outDir', staged], { stdio: 'inherit' });
  rmSync('dist/types', { recursive: true, force: true });
  cpSync(staged, 'dist/types', { recursive: true });
} finally {
  rmSync(staged, { recursive: true });
}
