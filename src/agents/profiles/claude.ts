import type { ProfileData } from '../profile.ts';

const { raw } = String;

export const claude: ProfileData = {
  verified: '2.1.358',
  // On macOS its process can be named for its version.
  program: raw`(^|/)claude(\.exe)?$|/claude-code/|^\d+\.\d+\.\d+$`,
  box: { top: '^─{8}', bottom: '^─{8}', prompt: raw`^❯\s?` },
  rules: [
    { name: 'question', state: 'asking', region: 'dialog', match: raw`^ +(❯ )?\d\. Type something` },
    { name: 'dialog', state: 'blocked', region: 'dialog', match: raw`[Ee]sc to\s+cancel|^ *❯ \d\. ` },
    { name: 'dialog-over-draft', state: 'blocked', region: 'status', match: '^ *Send or clear your message to answer' },
    { name: 'interrupt-hint', state: 'busy', region: 'footer', match: raw`esc to interrupt|\besc?( to?( \w*)?)? ?…` },
    { name: 'shortcuts-hint', state: 'idle', region: 'footer', match: raw`\? for shortcuts` },
    { name: 'spinner', state: 'busy', region: 'status', match: '^[·✢✳✶✻✽*] (.*…|.*retrying)' },
  ],
  paste: {
    collapsed: raw`\[Pasted text #\d+(?: \+(?<breaks>\d+) lines?)?\]`,
    wraps: { lines: 4, chars: 801 },
    settle_ms: 100,
  },
  transcript: { bullet: '[●⏺]', chrome: '^[·✢✳✶✻✽*❯] |^ {12,}(◐|ctrl|tmux )' },
  shell_escape: '!',
};
