import type { ProfileData } from '../profile.ts';
import { NUMBERED, PARAGRAPH, RULE, screenReader } from './common.ts';

const { raw } = String;

export const qwen: ProfileData = {
  verified: '0.24.4',
  program: '(^|/)qwen$|/qwen-code/',
  box: {
    top: RULE,
    bottom: RULE,
    prompt: '^(?:[>*]|(?<typed>!)) ?',
    placeholder: raw`^(Type your message or @path/to/file|Press 'i' for INSERT mode and 'Esc' for NORMAL mode\.)$`,
    // What is typed has no colour, but for commands, paths and collapsed pastes.
    suggestion: raw`^[^/@\[]`,
  },
  rules: [
    // Until its own row is chosen, a question takes Enter for its first option.
    { name: 'question', state: 'asking', region: 'dialog', match: raw`^ +❯ \d\. > ` },
    {
      name: 'dialog',
      state: 'blocked',
      region: 'dialog',
      match: raw`Waiting for user confirmation|^[ │]+[›❯●] \d+\. |Esc(:| to) [Cc](ancel|lose)|╯(?![^]*\S)`,
    },
    screenReader(
      raw`^─{8,}\n[>*!] {2}(?![^]*^─{8})|^\(checked\) \d+\. `,
      'ui.accessibility.screenReader or --screen-reader',
    ),
    { name: 'title-dialog', state: 'blocked', region: 'title', match: '^✳' },
    { name: 'title-working', state: 'busy', region: 'title', match: '^[◐◑◒◓]' },
    {
      name: 'sub-agents',
      state: 'busy',
      region: 'footer',
      match: raw`· \d+ local agent(?!s? paused)|^ +○.? .*▶`,
      reason: 'its sub-agents are working',
    },
    { name: 'steer-hint', state: 'busy', region: 'footer', match: '^ {2}Enter to steer' },
    // With vim keys, the mode takes the place of that hint.
    { name: 'cancel-hint', state: 'busy', region: 'turn', match: raw`·\s+esc\s+to\s+cancel\)(\n.+)*(?![^])` },
    {
      name: 'usage-limit',
      state: 'limited',
      region: 'turn',
      match: `(?<=^ {2}✕.? )Quota exhausted${PARAGRAPH}`,
      until: 'reset',
    },
    {
      name: 'signed-out',
      state: 'limited',
      region: 'turn',
      match: raw`(?<=^ {2}✕.? )\[API Error: 401${PARAGRAPH}`,
      until: 'login',
    },
    {
      name: 'draft-or-suggestion',
      state: 'draft',
      region: 'ahead',
      match: '^[>*]',
      coloured: false,
      reason:
        'its input holds a draft, or a suggestion that looks like one under NO_COLOR; ' +
        'clear it, or turn off ui.enableFollowupSuggestions',
    },
  ],
  options: [NUMBERED],
  above_dialog: '^ {2}[◆>]',
  // An Enter that comes before this token is drawn submits the token itself, and not the text.
  paste: {
    collapsed: raw`\[Pasted Content (?<chars>\d+) chars\](?: #\d+)?`,
    command_gap_ms: 500,
    settle_ms: 1000,
    start_ms: 600,
  },
  transcript: {
    bullet: raw`◆\uFE0E?`,
    echo: '^ {2}> ',
    chrome: '^ {2}[>●] ?',
    margin: ' +[█│]$',
    error: `(?<=^ {2}✕.? )${PARAGRAPH}`,
    // A refused tool gets a dash, and no notice. A list in a reply starts further in.
    stopped: raw`^ {2}(●.? Request cancelled|- \S)`,
    // On a full screen, it scrolls to the end of a reply up to 1.5 s after it looks idle.
    lag_ms: 2000,
  },
  interrupt: { keys: ['Escape'], erase: ['C-c'] },
  // The last row says this for every tool that asks. The options serve where that row is turned off.
  decline: {
    key: 'Escape',
    dialogs: raw`^ {2}\S Waiting for user conf.*(?![^]*\S)|^ +([›❯] )?\d\. (Yes, allow once|(> )?Type something\.{3})(?![^]*^ *╭)`,
  },
  clear: '/clear',
  session: {
    choose: ['--session-id', '{id}'],
    resume: ['--resume', '{id}'],
    own: '^(-c|-r|--continue|--resume|--session-id)(=|$)',
    lost: 'No saved session found',
  },
  shell_escape: '!',
};
