// The MCP server's tables in Codex's config.toml. Codex adds tables of its own to that file, wherever it likes, so
// these are found by their headers and not between marks.
import { parse, TomlError } from 'smol-toml';
import { type Editor, Flaw, lineEndOf } from './editor.ts';
import { FOREIGN_SERVER, isOwnServer, type Server } from './server-entry.ts';

const HEADER = '[mcp_servers.swarmq]';
/** With the blank line before it, and less the comments that lead to the next table. */
const TABLE =
  /(?:(?<=\n)\r?\n)?^\[mcp_servers\.swarmq[.\]].*\r?\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^[#\s].*\r?\n?)*/gm;

export const codexServer = ({ command, args }: Server): Editor => ({
  add(text) {
    const old = entryIn(text);
    if (old && !(isOwnServer(old) && text.includes(HEADER)))
      throw new Flaw(FOREIGN_SERVER, text, text.indexOf('swarmq'));
    const eol = lineEndOf(text);
    const start = [`command = ${JSON.stringify(command)}`, `args = ${JSON.stringify(args)}`];
    const lines = [
      ...[HEADER, ...start],
      // Not TMUX_PANE: a shared daemon has its first client's, and would sign every client's mail with it.
      'env_vars = ["SWARMQ_ROOT", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]',
      ...['', '[mcp_servers.swarmq.tools.report]', 'approval_mode = "approve"', ''],
    ];
    const gap = text === '' ? '' : text.endsWith('\n') ? eol : eol + eol;
    const changed = old
      ? text.replace(TABLE, (table) => (table.includes(HEADER) ? withLines(table, start) : table))
      : text + gap + lines.join(eol);
    entryIn(changed);
    return changed;
  },
  remove: (text) => (text.includes(HEADER) && isOwnServer(entryIn(text)) ? text.replace(TABLE, '') : text),
});

/** Replaces the line of each key, and keeps the rest. */
const withLines = (table: string, lines: string[]): string =>
  lines.reduce((rest, line) => rest.replace(new RegExp(`^${line.split(' ')[0]} *=.*`, 'm'), () => line), table);

function entryIn(text: string): unknown {
  try {
    return (parse(text).mcp_servers as Record<string, unknown> | undefined)?.swarmq;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const offset = text.split('\n', error.line).join('\n').length;
    throw new Flaw(`not valid TOML, or it would not be with ${HEADER}: ${error.message.split('\n')[0]}`, text, offset);
  }
}
