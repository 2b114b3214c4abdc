// `enqueue`, `wait` and `poll` for a user whom the queue is shared with. Only such a user loads this.
import { guestEnqueue, guestWait, type Tracker, trackRef } from '../src/broker/guest.ts';
import type { WaitOptions } from '../src/broker/wait.ts';
import { isWatched } from '../src/store/guest-view.ts';
import type { Layout } from '../src/store/layout.ts';
import type { Order } from './commands/enqueue.ts';
import { print, printJson, say } from './output.ts';
import { printWaited } from './waiting.ts';

export { guestAddresses, guestPoll } from '../src/broker/guest.ts';

export async function enqueueAsGuest(layout: Layout, { workers, body, options, flags, waiting }: Order): Promise<void> {
  const sent = await guestEnqueue(layout, workers, body, options, flags.attach ?? []);
  for (const { summary, receipt } of sent) {
    const { id, worker, from } = summary;
    if ((options.from ?? from) !== from) say(`swarmq: --from is ignored; a guest's mail is from its user, ${from}`);
    if (options.notify) say(`swarmq: nobody will be notified: the sender, ${from}, is no agent`);
    if (receipt) say(`swarmq: ${id} is known already. If this body differs, it is rejected as ${receipt}`);
    const line = flags.all ? `${id} ${worker}` : id;
    if (flags.wait) say(line);
    else if (!flags.json) print(line);
  }
  if (!isWatched(layout)) say("swarmq: no watcher is running; the mail waits until the queue's owner starts one");
  const [summaries, trackers] = [sent.map(({ summary }) => summary), sent.map(({ track }) => track)];
  if (flags.wait) await waitOn(layout, trackers, waiting, flags.json);
  else if (flags.json) printJson(flags.all ? summaries : summaries[0]);
}

export function waitAsGuest(layout: Layout, refs: string[], options: WaitOptions, json?: boolean): Promise<void> {
  const trackers = refs.map((ref) => trackRef(layout, ref));
  return waitOn(layout, trackers, options, json);
}

const waitOn = async (layout: Layout, trackers: Tracker[], options: WaitOptions, json?: boolean): Promise<void> =>
  printWaited(await guestWait(layout, trackers, options), trackers.length, json);
