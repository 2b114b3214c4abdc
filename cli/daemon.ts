import { say } from './output.ts';

/** What a command that runs until it is stopped needs: the signal to stop, and a log with times. */
export function asDaemon(): { signal: AbortSignal; log(line: string): void } {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  return { signal: stop.signal, log: (line) => say(`${new Date().toISOString()} ${line}`) };
}
