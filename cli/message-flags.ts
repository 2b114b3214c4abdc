import { type Command, Option } from 'commander';
import { SwarmqError } from '../src/message/errors.ts';
import { OPTIONS, type OptionName, type Options, RESERVED_OPTIONS, readOptions } from '../src/message/options.ts';

const NAMES = Object.keys(OPTIONS) as OptionName[];

/** Gives a command a flag for each of these options of a message. */
export function addOptionFlags(command: Command, names: OptionName[]): Command {
  for (const name of names) {
    const { value, help } = OPTIONS[name];
    command.option(value ? `--${name} <${value}>` : `--${name}`, help);
  }
  return command;
}

export function readOptionFlags(flags: Record<string, unknown>): Options {
  const given = [...NAMES, ...RESERVED_OPTIONS].filter((name) => flags[name] !== undefined);
  return readOptions(given.map((key) => ({ key, value: String(flags[key]) })));
}

export function addMessageFlags(command: Command): Command {
  for (const name of RESERVED_OPTIONS) command.addOption(new Option(`--${name} [value]`).hideHelp());
  return addOptionFlags(command, NAMES).option('--raw', 'the body alone, with no frame: --kind raw');
}

export function readMessageFlags(flags: Record<string, unknown>): Options {
  const options = readOptionFlags(flags);
  if (flags.raw && (options.kind ?? 'raw') !== 'raw')
    throw new SwarmqError(`--raw and --kind ${options.kind} disagree`);
  return flags.raw ? { ...options, kind: 'raw' } : options;
}
