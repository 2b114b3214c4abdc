// The two ways that agent.cjs draws itself.
const { stdout } = process;

/** As Claude Code does. */
function box(state) {
  const transcript = [];
  const wrap = (bullet, text) =>
    text
      .split('\n')
      .flatMap((line) => line.match(new RegExp(`.{1,${stdout.columns - 3}}`, 'gu')) ?? '')
      .map((row, index) => `${index ? ' ' : bullet} ${row}`);
  return {
    echo: (text) => transcript.push('', ...wrap('❯', text)),
    say: (text) => transcript.push('', ...wrap('●', text), ''),
    /** Rows of its own, which start at the margin. */
    notify: (text) => transcript.push(...text.split('\n')),
    draw(count) {
      const rule = '─'.repeat(stdout.columns);
      const input = wrap('❯', state.input)
        .slice(-8)
        .map((row, index) => (index ? row : `❯${row.slice(1)}`));
      const ghost = !state.input && state.ghost && `❯ \x1b[7m${state.ghost[0]}\x1b[0;2m${state.ghost.slice(1)}\x1b[0m`;
      const footer = state.busy ? '  esc to interrupt' : state.footer;
      const labels = [...state.labels, ...(state.question ? [state.input || 'Type something else'] : [])];
      const options = labels.map((label, at) => ` ${state.selected === at + 1 ? '❯' : ' '} ${at + 1}. ${label}`);
      const dialog = [...(state.question ? [' Ask · Topic'] : []), ` ${state.asks}`, ...options, ' esc to cancel'];
      const lower = state.dialog ? dialog : [...(ghost ? [ghost] : input), rule, footer];
      const rows = [...transcript, rule, ...lower].slice(-stdout.rows).slice(0, count);
      const [up, column] = state.cursorAtStart ? [input.length + 1, 3] : [2, input.at(-1).length + 1];
      stdout.write(`\x1b[H\x1b[J${rows.join('\r\n')}${state.dialog ? '' : `\x1b[${rows.length - up};${column}H`}`);
    },
  };
}

/** As a REPL does, with the prompt `> `. */
function line(state) {
  let drawn;
  // All that is drawn in one turn goes in one write, so that no look falls between a text and the dialog below it.
  let unwritten = '';
  const write = (text) => {
    if (unwritten === '')
      queueMicrotask(() => {
        stdout.write(unwritten);
        unwritten = '';
      });
    unwritten += text;
  };
  const newLine = () => {
    if (drawn !== undefined) write('\r\n');
    drawn = undefined;
  };
  const show = (text) => {
    if (!text.startsWith(drawn)) newLine();
    write(text.slice(drawn?.length));
    drawn = text;
  };
  return {
    echo(text) {
      show(`> ${text}`);
      newLine();
    },
    say(text) {
      newLine();
      write(`${text.replaceAll('\n', '\r\n')}\r\n`);
    },
    draw() {
      if (state.dialog) {
        if (!drawn?.startsWith('Proceed')) show(`> ${state.input}`);
        show('Proceed? [Y/n] ');
      } else if (!state.busy) show(`> ${state.input}`);
      if (state.cursorAtStart) write('\x1b[3G');
    },
  };
}

module.exports = { LOOKS: { box, line } };
