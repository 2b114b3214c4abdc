// What an agent's hooks run. It passes on what happened in a turn that swarmq began, and does nothing for any other.
// A turn is matched by the id in its prompt, never by its pane: Codex can hand a hook another pane's environment.
import { readAddress } from '../message/frame.ts';
import { addEvidence, type Evidence, readEvidence } from '../store/evidence.ts';
import { layoutOf } from '../store/layout.ts';
import { forgetSession, readSession, rememberSession } from '../store/sessions.ts';

interface Payload {
  hook_event_name?: string;
  session_id?: string;
  prompt?: string;
  last_assistant_message?: string;
  prompt_response?: string;
}

const EVENTS: Record<string, Evidence['event']> = {
  UserPromptSubmit: 'accepted',
  BeforeAgent: 'accepted',
  PermissionRequest: 'dialog',
  Notification: 'dialog',
  Stop: 'ended',
  AfterAgent: 'ended',
  StopFailure: 'failed',
};

export function passOn(payload: Payload): void {
  const { session_id: session, prompt = '' } = payload;
  const event = EVENTS[payload.hook_event_name ?? ''];
  // Some agents announce an empty prompt after each tool call.
  if (!event || !session || (event === 'accepted' && prompt === '')) return;
  // A note or a reply goes on with the task that is open. Any other prompt is a person's own turn.
  if (event === 'accepted' && !prompt.includes('Z via swarmq.')) forgetSession(session);
  const address = (event === 'accepted' && readAddress(prompt)) || readSession(session);
  if (!address) return;

  const layout = layoutOf(address.root);
  // An agent may hand its prompt to a copy of itself, whose turns are not the task's.
  if ((readEvidence(layout, address.id)[0]?.session ?? session) !== session) return;
  const text = payload.last_assistant_message ?? payload.prompt_response ?? '';
  if (!addEvidence(layout, address.id, { event, session, text, at: Date.now() })) forgetSession(session);
  else if (event === 'accepted') rememberSession(session, address);
}
