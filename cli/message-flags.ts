import { type Command, Option } from 'commander';
import { SwarmqError } from '../src/message/errors.ts';
import { OPTIONS, type Options, RESERVED_OPTIONS, readOptions } from '../src/message/options.ts';

/** Gives a command a flag for each option of a message. */
export function addMessageFlags(command: Command): Command {
  for (const [name, { value, help }] of Object.entries(OPTIONS))
    command.option(value ? `--${name} <${value}>` : `--${name}`, help);
  for (const name of RESERVED_OPTIONS) command.addOption(new Option(`--${name} [value]`).hideHelp());
  return command.option('--raw', 'the body alone, with no frame: --kind raw');
}

export function readMessageFlags(flags: Record<string, unknown>): Options {
  const given = [...Object.keys(OPTIONS), ...RESERVED_OPTIONS].filter((name) => flags[name] !== undefined);
  const options = readOptions(given.map((key) => ({ key, value: String(flags[key]) })));
  if (flags.raw && (options.kind ?? 'raw') !== 'raw')
    throw new SwarmqError(`--raw and --kind ${options.kind} disagree`);
  return flags.raw ? { ...options, kind: 'raw' } : options;
}
