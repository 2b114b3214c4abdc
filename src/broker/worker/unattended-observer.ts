// Gathers the facts that only an unattended worker's open task needs.
import { liveIntervention, OWN_SENDER } from '../../message/message.ts';
import { oneLine } from '../../message/text.ts';
import { readEvidence } from '../../store/mail/evidence.ts';
import { readSound, type Stored } from '../../store/mail/journal.ts';
import { readLast } from '../../store/notes.ts';
import type { Worker } from '../../store/settings/config.ts';
import { limitsOf } from '../../store/settings/unattended.ts';
import type { Broker } from '../context.ts';
import { declinable } from '../routes/pane/decline.ts';
import type { Look } from '../routes/pane/reader.ts';
import { Stopwatch } from '../stopwatch.ts';
import { childrenOf } from './delegation.ts';
import type { Said } from './said.ts';
import type { Unattended } from './task-facts.ts';
import { sentAt, TypingObserver } from './typing.ts';

export class UnattendedObserver {
  readonly #broker: Broker;
  readonly #dialog = new Stopwatch();
  readonly #typing: TypingObserver;

  constructor(broker: Broker) {
    this.#broker = broker;
    this.#typing = new TypingObserver(broker);
  }

  observe(worker: Worker, task: Stored, look: Look, said: Said): Unattended {
    const { layout, panes, mail } = this.#broker;
    const last = readLast(layout, worker.name) ?? task;
    const { reminders, declineAfterMs } = limitsOf(worker);
    const pending = this.#pending(task, last);
    const dialog = declinable(panes.driver(worker), look);
    // A person who moves its selection is about to answer.
    const ageMs = this.#dialog.of(dialog && `${dialog.token} ${dialog.options.findIndex(({ selected }) => selected)}`);
    const isOwnStop = pending !== undefined && liveIntervention(task)?.what === 'decline';
    const isInterrupted = look.state === 'idle' && !said.error && (said.awaitsHook || look.witnesses?.hasStopped);
    return {
      reminders: panes.driver(worker).dialect ? reminders : 0,
      declineAfterMs,
      isPersonsTurn:
        this.#typing.observe(worker, task, last, look) || Boolean(last.now?.interrupt || (isInterrupted && !isOwnStop)),
      pending,
      dialog: dialog && { token: dialog.token, text: oneLine(dialog.text).slice(-200), ageMs },
      children: childrenOf(this.#broker, task),
      hasHeardOfChild:
        last.from === OWN_SENDER && last.kind === 'note' && sentAt(last) > (task.history.at(-1)?.at ?? 0),
      // Work that a hook told of has been waited for already. Not every agent's hooks tell of it.
      hasBackgroundWork:
        look.view &&
        panes.driver(worker).hasBackgroundWork?.(look.view.screen) &&
        !readEvidence(layout, task.id).some((evidence) => evidence.hasBackgroundWork),
      hasMailComing: mail
        .mailbox(worker.name)
        .heads()
        .some(({ kind, fresh }) => kind === 'reply' || (kind === 'note' && !fresh)),
    };
  }

  /** What is not yet said lapses when other mail begins a turn. */
  #pending(task: Stored, last: Stored): Unattended['pending'] {
    const live = liveIntervention(task);
    const reply = live && readSound(this.#broker.layout, live.reply);
    if (reply) return reply.state === 'queued' ? reply : undefined;
    return live && sentAt(last) <= live.at ? 'unsent' : undefined;
  }
}
