// A worker that takes no time. It sends the moment of each Enter to the socket that is its argument. With `manual` it
// answers nothing by itself, and shows what comes from that socket.
import { connect } from 'node:net';

const { stdin, stdout } = process;
const [path, manual] = process.argv.slice(2);
const socket = connect(path).on('data', (text) => stdout.write(text));
let line = '';

stdin.setRawMode(true).setEncoding('utf8');
stdout.write('> ');
stdin.on('data', (input) => {
  const now = process.hrtime.bigint();
  line += input;
  if (!input.endsWith('\r')) return stdout.write(input);
  socket.write(`${now}\n`);
  stdout.write(manual ? `${input}\n` : `${input}\n[DONE] ${/\[TASK\] (\S+)/.exec(line)?.[1] ?? ''} ok\r\n> `);
  line = '';
});
