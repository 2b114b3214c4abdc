// What the package holds beside its programs.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { stringify } from 'yaml';

/** The bundles hold other packages' code, so their licences go with them. */
export function writeLicences(outdir, inputs) {
  const folders = new Set([...inputs].flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim()),
    ].join('\n\n');
  });
  writeFileSync(`${outdir}/licences.txt`, `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}

/** The built-in profiles, as a user's configuration would give them. */
export async function writeProfiles(outdir) {
  const options = { entryPoints: ['src/agents/profiles/index.ts'], bundle: true, format: 'esm', write: false };
  const [{ text }] = (await build(options)).outputFiles;
  const { BUILT_IN } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  const yaml = stringify({ profiles: BUILT_IN }, { lineWidth: 0, aliasDuplicateObjects: false });
  writeFileSync(
    `${outdir}/profiles.yaml`,
    `# A copy of the built-in profiles, to start from. swarmq does not read this file.\n${yaml}`,
  );
}
