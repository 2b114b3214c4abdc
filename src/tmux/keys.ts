import { ifUnchanged, type Pane } from './panes.ts';
import { commandLine } from './quote.ts';
import type { TmuxServer } from './server.ts';

const SYNC = 'synchronize-panes';
const PRESSED = 'pressed';

/** Presses a key that cannot be pasted, such as Escape, in one pane alone. False when the pane has changed. */
export async function pressKey(server: TmuxServer, pane: Pane, key: string): Promise<boolean> {
  const option = (...words: string[]): string[] => ['set-option', '-p', '-t', pane.id, ...words];
  const [own] = (await server.run(['show-options', '-p', '-v', '-t', pane.id, SYNC])).flat();
  const commands = [
    option(SYNC, 'off'),
    ['send-keys', '-t', pane.id, key],
    own ? option(SYNC, own) : option('-u', SYNC),
    ['display-message', '-p', PRESSED],
  ];
  return (await server.run(ifUnchanged(pane, commandLine(commands)))).flat().includes(PRESSED);
}
