// Runs once before the tests. Each of vitest's workers would take seconds to load the source file by file.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const BUNDLED = fileURLToPath(new URL('../../.cache/test/in-process.js', import.meta.url));

export async function setup() {
  await build({
    entryPoints: [fileURLToPath(new URL('in-process.js', import.meta.url))],
    outfile: BUNDLED,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "import{createRequire as $require}from'node:module';const require=$require(import.meta.url);" },
  });
}
