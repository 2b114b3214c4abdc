// Work that must reach the disk in a certain order is written once, as steps that yield each path to be synced. A command
// runs the steps straight through. The watcher lets other work go on meanwhile, and syncs for many at once.
import { closeSync, constants, fsync, openSync } from 'node:fs';
import { CAREFULLY, syncPath } from './files.ts';

export type Steps<T> = Generator<string, T, void>;

// From Node 22, importing node:util for its promisify would open the stderr of a program that uses the library.
const syncFile = (fd: number): Promise<void> =>
  new Promise((resolve, reject) => fsync(fd, (error) => (error ? reject(error) : resolve())));

export function runNow<T>(steps: Steps<T>): T {
  for (let step = steps.next(); ; ) {
    if (step.done) return step.value;
    step = resumeAfter(steps, step.value);
  }
}

/** The work up to the first sync is done before this returns. What follows a sync also waits for `lull`. */
export async function runSoon<T>(steps: Steps<T>, lull?: Promise<unknown>): Promise<T> {
  for (let step = steps.next(); ; ) {
    if (step.done) return step.value;
    step = await Promise.all([syncSoon(step.value), lull]).then(
      () => steps.next(),
      (error) => steps.throw(error),
    );
  }
}

/** Runs several side by side. Each takes its next step in the order given, once the syncs of all are done. */
export async function runTogether<T>(all: Steps<T>[]): Promise<PromiseSettledResult<T>[]> {
  const results: PromiseSettledResult<T>[] = [];
  let failures = new Map<string | undefined, unknown>();
  for (
    let running = all.map((steps, index) => ({ steps, index, path: undefined as string | undefined }));
    running.length > 0;
  ) {
    running = running.flatMap(({ steps, index, path }) => {
      try {
        const step = failures.has(path) ? steps.throw(failures.get(path)) : steps.next();
        if (!step.done) return { steps, index, path: step.value };
        results[index] = { status: 'fulfilled', value: step.value };
      } catch (reason) {
        results[index] = { status: 'rejected', reason };
      }
      return [];
    });
    const paths = [...new Set(running.map(({ path }) => path as string))];
    failures = new Map();
    await Promise.all(paths.map((path) => syncSoon(path).catch((error) => failures.set(path, error))));
  }
  return results;
}

function resumeAfter<T>(steps: Steps<T>, path: string): IteratorResult<string, T> {
  try {
    syncPath(path);
  } catch (error) {
    return steps.throw(error);
  }
  return steps.next();
}

/** For each path that is being synced: that sync, and the next, which serves all who ask meanwhile. */
const syncs = new Map<string, { running: Promise<void>; next?: Promise<void> }>();

function syncSoon(path: string): Promise<void> {
  const busy = syncs.get(path);
  if (busy) {
    const again = (): Promise<void> => syncSoon(path);
    busy.next ??= busy.running.then(again, again);
    return busy.next;
  }
  const running = syncOnce(path).finally(() => syncs.delete(path));
  syncs.set(path, { running });
  return running;
}

async function syncOnce(path: string): Promise<void> {
  const fd = openSync(path, constants.O_RDONLY | CAREFULLY);
  await syncFile(fd).finally(() => closeSync(fd));
}
