// How commands reach tmux. They must not use control mode, which is not safe to enter at any moment: see connection.ts.
import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { nonce } from '../message/names.ts';
import { type Command, commandLine } from './quote.ts';
import { ANSWER_MS, clientEnv, explainExit, noAnswer, TmuxError, type TmuxServer } from './server.ts';

/** Starts one tmux for all the requests that are made in a turn of the event loop, or while the last one runs. */
export class OneShotClient implements TmuxServer {
  readonly socket: string;
  #batch: { lines: string[]; answer: Promise<Answer> } | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(socket: string) {
    this.socket = socket;
  }

  async run(...commands: Command[]): Promise<string[][]> {
    // Nothing parts one command's output from the next, and a failure skips the rest of its line. Marks show both.
    const tag = nonce();
    const mark = (name: string): Command => ['display-message', '-p', `${tag}${name}`];
    this.#batch ??= this.#startBatch();
    const { lines, answer } = this.#batch;
    lines.push(commandLine([mark('<'), ...commands.flatMap((words) => [words, mark('|')])]), commandLine([mark('>')]));
    const { output, complaint, failure } = await answer;
    const [, own] = new RegExp(`${tag}<\\n([^]*)${tag}>`).exec(output) ?? [];
    if (own === undefined) throw failure;
    const replies = own.split(`${tag}|\n`).slice(0, -1);
    if (replies.length < commands.length) throw new TmuxError('refused', `tmux: ${complaint}`);
    return replies.map((reply) => reply.split('\n').slice(0, -1));
  }

  async close(): Promise<void> {
    await this.#last;
  }

  #startBatch(): { lines: string[]; answer: Promise<Answer> } {
    const lines: string[] = [];
    const answer = Promise.all([this.#last, new Promise(setImmediate)]).then(() => {
      this.#batch = undefined;
      // A script that a crash cuts short lacks its end, and none of it runs.
      return runScript(this.socket, `%if 1\n${lines.join('\n')}\n%endif\n`);
    });
    this.#last = answer.catch(() => undefined);
    return { lines, answer };
  }
}

interface Answer {
  output: string;
  complaint: string;
  /** For the requests that got no answer. */
  failure: TmuxError;
}

function runScript(socket: string, script: string): Promise<Answer> {
  return new Promise((resolve) => {
    const client = spawn('tmux', ['-N', '-u', '-S', socket, 'source-file', '-'], { env: clientEnv() });
    const fail = (failure: TmuxError): void => {
      clearTimeout(deadline);
      // The server holds these pipes too, so they outlast the client.
      for (const pipe of [client.stdout, client.stderr]) pipe.destroy();
      client.kill('SIGKILL');
      resolve({ output: '', complaint: '', failure });
    };
    const deadline = setTimeout(() => fail(noAnswer(socket)), ANSWER_MS);
    const said = Promise.all([client.stdout, client.stderr].map((pipe) => text(pipe).catch(() => '')));
    client.on('error', () => fail(explainExit(socket, 127, '')));
    client.on('close', async (code) => {
      clearTimeout(deadline);
      const [output = '', complaint = ''] = await said;
      resolve({ output, complaint: complaint.trim(), failure: explainExit(socket, code, complaint.trim()) });
    });
    client.stdin.on('error', () => undefined).end(script);
  });
}
