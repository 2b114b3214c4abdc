import type { ProfileData } from '../profile.ts';
import { NUMBERED, PARAGRAPH, SPINNER } from './common.ts';

const { raw } = String;

export const codex: ProfileData = {
  verified: '0.177.3',
  program: raw`(^|/)codex(\.js|-[\w-]*(musl|darwin))?$`,
  box: { top: '^─{2}', bottom: '^─{2}', prompt: '^(?:›|(?<typed>!)) ?', scrolled: '^↑ ?|─ ?↑' },
  rules: [
    { name: 'sign-in', state: 'limited', region: 'dialog', match: raw`^[> ] 1\. Sign in with` },
    { name: 'transcript-browser', state: 'blocked', region: 'dialog', match: '^ +Browsing transcript' },
    {
      name: 'dialog',
      state: 'blocked',
      region: 'dialog',
      match: raw`^ *[›>] \d+\. |\besc (back|to\s+(cancel|go\s+back))`,
    },
    { name: 'action-required', state: 'blocked', region: 'title', match: raw`^\[ . \] Action Required` },
    { name: 'title-spinner', state: 'busy', region: 'title', match: `^${SPINNER} ` },
    // For those who have turned the title off. A reply can have the same words, but a turn's last row follows it.
    { name: 'interrupt-hint', state: 'busy', region: 'footer', match: '(^ +|· )esc to inter' },
    { name: 'working', state: 'busy', region: 'status', match: raw`^[•◦] .*\(\d[\dhms ]* • esc(?![^]*^ +Worked for)` },
    {
      name: 'usage-limit',
      state: 'limited',
      region: 'turn',
      match: raw`(?<=^■ )(?:You['’]ve hit your usage|Usage limit|Quota exceeded|You['’]re out of|Your workspace is out)${PARAGRAPH}`,
      until: 'reset',
    },
    {
      name: 'signed-out',
      state: 'limited',
      region: 'turn',
      match: raw`(?<=^■ )(?:unexpected status 401|Your access token)${PARAGRAPH}`,
      until: 'login',
    },
  ],
  options: [NUMBERED],
  above_dialog: '^[•›] (?!\\d+\\. )',
  paste: { collapsed: raw`\[Pasted Content (?<chars>\d+) chars\](?: #\d+)?`, settle_ms: 400, start_ms: 800 },
  transcript: {
    bullet: '•',
    echo: '^› ',
    chrome: raw`^› |^[ ▸] Worked for |^ {2}(└ Tip: |\d+ background terminal)`,
    error: `(?<=^■ )(?!Conversation interrupted)${PARAGRAPH}`,
  },
  interrupt: { keys: ['Escape'] },
  // In a git repository, /new asks where to go on.
  clear: '/clear',
  shell_escape: '!',
};
