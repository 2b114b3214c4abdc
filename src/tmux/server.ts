import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { EXIT, SwarmqError } from '../message/errors.ts';
import { nonce } from '../message/names.ts';
import { type Command, commandLine } from './quote.ts';
import { type Block, replyReader } from './replies.ts';

/** `refused`: tmux ran the command and it failed. `absent`: no server. `lost`: it is unknown what was run. */
export class TmuxError extends SwarmqError {
  readonly kind: 'refused' | 'absent' | 'lost';

  constructor(kind: TmuxError['kind'], cause: string, nextStep?: string) {
    super(cause, nextStep, EXIT.broken);
    this.kind = kind;
  }
}

// -N: never start a server. -u: UTF-8 with no locale. -E: leave the session's environment alone.
const ATTACH = ['-N', '-u', '-C', 'attach-session', '-E', '-f', 'no-output,ignore-size'];

// A control client whose parent dies with a reply pending hangs for ever, and keeps a new server from starting. The
// subshell kills it when descriptor 3 closes without a word, which is when this process has died.
const GUARDED = '(read -r _ <&3 || kill -9 $$) >/dev/null 2>&1 & exec tmux "$@" 3<&-';

const ANSWER_MS = 5000;

interface Request {
  sentinel: string;
  blocks: Block[];
  resolve(blocks: Block[]): void;
  reject(error: TmuxError): void;
}

/** The one control-mode connection to a tmux server. It is made on first use, and again after it drops. */
export class TmuxServer {
  readonly socket: string;
  #client: ChildProcess | undefined;
  #requests: Request[] = [];
  #deadline: NodeJS.Timeout | undefined;

  constructor(socket: string) {
    this.socket = socket;
  }

  /** Runs commands in one go, and gives the lines that each printed. */
  async run(...commands: Command[]): Promise<string[][]> {
    this.#client ??= this.#attach();
    // How many replies a line gets depends on failures and conditions, so a second line marks the end.
    const sentinel = nonce();
    this.#client.stdin?.write(`${commandLine(commands)}\ndisplay-message -p ${sentinel}\n`);
    const blocks = await new Promise<Block[]>((resolve, reject) => {
      if (this.#requests.push({ sentinel, blocks: [], resolve, reject }) === 1) this.#expectAnswer();
    });
    const failure = blocks.find(({ failed }) => failed);
    if (failure) throw new TmuxError('refused', `tmux: ${failure.lines.join(' ')}`);
    return blocks.map(({ lines }) => lines);
  }

  async close(): Promise<void> {
    const client = this.#client;
    if (!client) return;
    const exited = once(client, 'exit').catch(() => undefined);
    client.stdin?.end();
    const impatience = setTimeout(() => client.kill('SIGKILL'), 1000);
    await exited;
    clearTimeout(impatience);
  }

  #attach(): ChildProcess {
    const { TMUX: _, TMUX_PANE: __, ...env } = process.env;
    // Detached, so that Ctrl-C at the watcher's terminal lets a delivery finish.
    const args = ['-c', GUARDED, 'swarmq', '-S', this.socket, ...ATTACH];
    const client = spawn('/bin/sh', args, { env, detached: true, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
    const guard = client.stdio[3] as Writable;
    let complaint = '';
    const read = replyReader((block) => this.#client === client && this.#receive(block));
    createInterface({ input: client.stdout as Readable }).on('line', (line) => {
      if (line === 'no sessions') complaint += line;
      read(line);
    });
    client.stderr?.on('data', (data) => {
      complaint += data;
    });
    for (const pipe of [client.stdin, guard]) pipe?.on('error', () => undefined);
    client.on('exit', () => guard.end('\n'));
    client.on('close', (code) => this.#drop(client, explainExit(this.socket, code, complaint.trim())));
    client.on('error', (error) => this.#drop(client, new TmuxError('lost', `cannot run tmux: ${error.message}`)));
    return client;
  }

  #receive(block: Block): void {
    const [request] = this.#requests;
    if (block.lines[0] !== request?.sentinel) {
      request?.blocks.push(block);
      return;
    }
    this.#requests.shift();
    this.#expectAnswer();
    request?.resolve(request.blocks);
  }

  #expectAnswer(): void {
    clearTimeout(this.#deadline);
    const [client, request] = [this.#client, this.#requests[0]];
    if (!client || !request) return;
    const giveUp = (): void => {
      if (this.#requests[0] !== request) return;
      this.#drop(client, new TmuxError('lost', `the tmux server at ${this.socket} does not answer`));
    };
    // The answer may be waiting to be read, if it was this process that stood still.
    this.#deadline = setTimeout(() => setImmediate(giveUp), ANSWER_MS);
  }

  #drop(client: ChildProcess, error: TmuxError): void {
    if (this.#client !== client) return;
    this.#client = undefined;
    clearTimeout(this.#deadline);
    client.kill('SIGKILL');
    for (const pipe of [client.stdin, client.stdout, client.stderr]) pipe?.destroy();
    for (const { reject } of this.#requests.splice(0)) reject(error);
  }
}

function explainExit(socket: string, code: number | null, complaint: string): TmuxError {
  if (code === 127) return new TmuxError('lost', 'tmux is not installed, or not on PATH', 'Install tmux 3.2 or newer.');
  if (/unknown option|usage:/.test(complaint)) return new TmuxError('lost', 'tmux is too old', 'Install 3.2 or newer.');
  if (/no server running|no sessions|No such file|Connection refused/.test(complaint)) {
    return new TmuxError('absent', `no tmux server is running at ${socket}`);
  }
  return new TmuxError('lost', `lost the tmux server at ${socket}${complaint && `: ${complaint}`}`);
}
