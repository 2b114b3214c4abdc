// Loaded with --import, stops the process once it has asked tmux to load its first message.
import { Socket } from 'node:net';

const { write } = Socket.prototype;
Socket.prototype.write = function (data, ...rest) {
  const result = write.call(this, data, ...rest);
  if (!String(data).startsWith('set-buffer')) return result;
  Socket.prototype.write = write;
  process.nextTick(() => process.kill(process.pid, 'SIGSTOP'));
  return result;
};
