import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const MOST_BYTES = 8 * 1024 * 1024;

/**
 * At the first burst of mail V8 would grow its nursery by some 40 MB, and keep that all night. Its largest size cannot
 * be set once Node has started, but its growth can.
 */
export function capNursery(): void {
  new PerformanceObserver(() => {
    const size = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space')?.space_size ?? 0;
    setFlagsFromString(`--semi-space-growth-factor=${size < MOST_BYTES ? 2 : 1}`);
    // One so small is swept sooner than a helper thread can be woken.
    setFlagsFromString('--no-parallel-scavenge');
  }).observe({ type: 'gc' });
}
