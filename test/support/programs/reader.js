// A worker that takes no time. It sends the moment of each Enter to the socket that is its argument.
import { connect } from 'node:net';

const { stdin, stdout } = process;
const socket = connect(process.argv[2]);
let line = '';

stdin.setRawMode(true).setEncoding('utf8');
stdout.write('> ');
stdin.on('data', (input) => {
  const now = process.hrtime.bigint();
  line += input;
  if (!input.endsWith('\r')) return stdout.write(input);
  socket.write(`${now}\n`);
  stdout.write(`${input}\n[DONE] ${/\[TASK\] (\S+)/.exec(line)?.[1] ?? ''} ok\r\n> `);
  line = '';
});
