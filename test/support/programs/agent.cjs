// A coding agent with the faults of real ones, on order. It logs all its input, and what it took as submitted.
// Usage: agent.cjs LOG ORDERS BEHAVIOUR. Each line appended to ORDERS is JSON that changes its behaviour.
// It is CommonJS, which Node starts sooner.
const { spawn } = require('node:child_process');
const { appendFileSync, readFileSync, watch } = require('node:fs');
const { LOOKS } = require('./looks.cjs');

const [logFile, ordersFile, json] = process.argv.slice(2);
const state = {
  look: 'box',
  /** What it says to a task, in which `{codes}` is each six-digit number of its prompt. Null: it stays busy until it is ordered to `say` something. */
  reply: '[DONE] {id} finished',
  /** A row of its own that ends each turn in place of a reply: an error, a limit. */
  notice: '',
  /** What it says to any other mail. */
  followUp: '',
  /** The arguments of a `node` that it runs at each message, as an agent runs a tool. */
  runs: null,
  /** With any other, Enter makes a new line. */
  submitKey: '\r',
  swallowEnters: 0,
  redrawMs: 0,
  /** It takes its input in pieces of this size, and draws after each. */
  pieceChars: 0,
  dialogOnPaste: false,
  dialogOnEnter: false,
  dialog: false,
  /** What its dialog asks. With `question` it is one that takes free text. */
  asks: 'Do you want to proceed?',
  labels: ['Yes', 'No'],
  question: false,
  selected: 1,
  /** Whether its dialog obeys keys. */
  choosable: false,
  closesOnEscape: false,
  /** Whether its turn goes on through an interrupt. */
  unstoppable: false,
  /** Changes to its behaviour, one for each message that it takes. */
  script: [],
  /** How long its dialog shows only `tearRows` rows after each key. */
  tearMs: 0,
  /** Whether an interrupt puts the last prompt back in its input. */
  putsBack: false,
  putBackMs: 0,
  /** Changes that are drawn for an instant, again and again. */
  flicker: null,
  /** Whether what it is ordered to do stays undrawn until SIGWINCH. */
  stale: false,
  /** Whether it writes a row that is too long over its screen, after each order and key, until SIGWINCH. */
  spills: false,
  /** The row below its box while it is not busy. */
  footer: '  ? for shortcuts',
  lastPrompt: '',
  ghost: '',
  busy: false,
  input: '',
  cursorAtStart: false,
  ...JSON.parse(json),
};
const look = LOOKS[state.look](state);
const log = (event) => appendFileSync(logFile, `${JSON.stringify(event)}\n`);
const later = (work) => (state.redrawMs ? setTimeout(work, state.redrawMs) : work());
let id = '';
let isPasting = false;

function say(text) {
  const codes = state.lastPrompt.match(/\b\d{6}\b/g) ?? [];
  look.say(text.replaceAll('{id}', id).replaceAll('{codes}', codes.join(' ')));
}

function enter() {
  if (state.swallowEnters-- > 0) return;
  if (state.dialogOnEnter) return Object.assign(state, { dialog: true });
  const { input } = state;
  log({ submitted: input });
  Object.assign(state, state.script.shift());
  const task = /\[TASK\] (\S+)/.exec(input)?.[1];
  id = task ?? id;
  Object.assign(state, { input: '', lastPrompt: input, busy: state.busy || (Boolean(task) && state.reply === null) });
  if (state.runs) spawn(process.execPath, state.runs, { stdio: 'ignore', detached: true });
  later(() => {
    look.echo(input);
    if (state.notice) look.notify(state.notice);
    else if (task ? state.reply : state.followUp) say(task ? state.reply : state.followUp);
  });
}

function interrupt() {
  if (state.unstoppable) return;
  state.busy = false;
  if (!state.putsBack) return;
  setTimeout(() => {
    state.input = state.lastPrompt;
    look.draw();
  }, state.putBackMs);
}

function flicker() {
  const usual = { ...state };
  Object.assign(state, state.flicker);
  look.draw();
  Object.assign(state, usual);
  // One timer follows the other, so that a late one shortens neither frame.
  setTimeout(() => {
    look.draw();
    setTimeout(flicker, 25);
  }, 25);
}

function answer(key) {
  log({ answered: key });
  if (key === '\x1b' && state.closesOnEscape)
    return Object.assign(state, { dialog: false, question: false, busy: false });
  const move = { '\x1b[A': -1, '\x1b[B': 1 }[key];
  if (!state.choosable && !state.question) return;
  if (move) state.selected += move;
  else if (key === '\r') {
    log({ chose: state.input || state.selected });
    Object.assign(state, { dialog: false, question: false, selected: 1, input: '' }, state.afterChoice);
  } else if (state.question) Object.assign(state, { selected: 3, input: state.input + key });
}

function press(key) {
  if (key === '\x1b[200~') isPasting = true;
  else if (key === '\x1b[201~') {
    isPasting = false;
    state.dialog ||= state.dialogOnPaste;
  } else if (key === '\x04') process.exit();
  else if (state.dialog) answer(key);
  else if (key === state.submitKey && !isPasting) enter();
  else if (key === '\r' && !isPasting) state.input += '\n';
  else if (key === '\x1b') interrupt();
  else if (key === '\x03') state.input = '';
  else if (key === '\x01') state.cursorAtStart = true;
  else if (key === '\x15') Object.assign(state, { input: '', cursorAtStart: false });
  else state.input += key;
}

process.stdin.setRawMode(true).setEncoding('utf8');
const unread = [];

function tear() {
  look.draw(state.tearRows);
  Object.assign(state, state.afterTear);
  setTimeout(look.draw, state.tearMs);
}

function draw() {
  look.draw();
  if (state.spills) process.stdout.write(`\x1b[H\x1b[J${'x'.repeat(process.stdout.columns)}┃`);
}

process.on('SIGWINCH', () => {
  log({ signalled: true });
  if (state.stale || state.spills) look.draw();
});

function readPiece() {
  for (const key of unread.splice(0, state.pieceChars || unread.length)) press(key);
  if (state.dialog && state.tearMs) tear();
  else if (!isPasting || state.pieceChars) later(draw);
  if (unread.length > 0) setTimeout(readPiece, 30);
}

process.stdin.on('data', (input) => {
  log({ input });
  const isReading = unread.length > 0;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the brackets of a paste
  for (const key of input.match(/\x1b\[(?:\d+~|[AB])|\x1b\r|[\s\S]/gu)) unread.push(key);
  if (!isReading) readPiece();
});

const readOrders = () => readFileSync(ordersFile, 'utf8').split('\n').slice(0, -1);
let obeyed = readOrders().length;
watch(ordersFile, () => {
  for (const line of readOrders().slice(obeyed)) {
    const { say: words, ...changes } = JSON.parse(line);
    Object.assign(state, changes);
    if (changes.flicker) setTimeout(flicker, 50);
    if (words) say(words);
    if (!state.stale) draw();
    log({ obeyed: ++obeyed });
  }
});

process.stdout.write('\x1b[?2004h');
process.on('exit', () => process.stdout.write('\x1b[?2004l\r\n'));
look.draw();
log({ ready: true, started: { pid: process.pid, args: process.argv.slice(5) } });
