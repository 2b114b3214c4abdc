// Runs the built library's watcher on each queue that it is told of, until it is told to end that one.
import { openQueue } from '../../../dist/index.js';

const running = new Map();

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, root }) => {
  if (!root) return running.get(id)?.abort();
  const ending = new AbortController();
  const tell = (news) => process.send({ id, ...news });
  running.set(id, ending);
  try {
    const queue = await openQueue({ root });
    await queue.watch({ signal: ending.signal, onReady: () => tell({ isReady: true }), log: (line) => tell({ line }) });
  } catch (error) {
    if (error !== ending.signal.reason) tell({ failure: error.stack });
  }
  running.delete(id);
  tell({ hasEnded: true });
});
