import { statOf } from './files.ts';
import { fingerprint } from './writers.ts';

/** Makes a test of whether a file has changed since it was last asked about. */
export function changeDetector(): (path: string) => boolean {
  const versions = new Map<string, string>();
  return (path) => {
    const stats = statOf(path);
    // A file's clock is coarse, so one that changed a moment ago may have changed again unseen.
    const version = `${fingerprint(stats)} ${Date.now() - Number(stats?.mtimeMs) < 50}`;
    const hasChanged = versions.get(path) !== version || version.endsWith('true');
    versions.set(path, version);
    return hasChanged;
  };
}
