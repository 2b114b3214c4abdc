// What may come next on a command line, by the commander tree.
import { homedir } from 'node:os';
import type { Command, Option } from 'commander';
import { parse } from 'shell-quote';
import { type Offer, valuesOf } from './values.ts';

interface Place {
  command: Command;
  operands: number;
  /** The flag whose value comes next. */
  flag: Option | undefined;
  root: string | undefined;
  isPastFlags: boolean;
}

const CURSOR = '\uE000';

export function complete(program: Command, line: string): Offer {
  const words = wordsOf(line);
  const typed = words.pop() ?? '';
  const offer = offerAt(words.reduce(step, start(program)), typed);
  return typeof offer === 'string' ? offer : offer.filter(([word]) => word.startsWith(typed));
}

/** The words after the program's name. The last is the one at the cursor, and may be empty. */
const wordsOf = (line: string): string[] =>
  parse(line + CURSOR, process.env)
    .slice(1)
    .map((word) => (typeof word === 'string' ? word : 'pattern' in word ? word.pattern : '').replace(CURSOR, ''))
    .flatMap((word) => /^(--[\w-]+)=(.*)/s.exec(word)?.slice(1) ?? word);

const start = (command: Command): Place => ({
  command,
  operands: 0,
  flag: undefined,
  root: undefined,
  isPastFlags: false,
});

function step(place: Place, word: string): Place {
  const { command, flag, isPastFlags } = place;
  if (flag) {
    const root = flag.long === '--root' ? word.replace(/^~(?=\/|$)/, homedir) : place.root;
    return { ...place, root, flag: undefined };
  }
  if (word === '--') return { ...place, isPastFlags: true };
  if (!isPastFlags && /^-./.test(word)) {
    const option = optionsOf(command).find(({ long, short }) => word === long || word === short);
    // `--all` stands in place of the first argument.
    return {
      ...place,
      flag: option?.required ? option : undefined,
      operands: place.operands + Number(word === '--all'),
    };
  }
  if (command.commands.length > 0 && word === 'help') return place;
  const child = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
  return child ? { ...place, command: child } : { ...place, operands: place.operands + 1 };
}

function offerAt({ command, operands, flag, root, isPastFlags }: Place, typed: string): Offer {
  if (flag) {
    const placeholder = /<(.*)>/.exec(flag.flags)?.[1] ?? '';
    return valuesOf([`${flag.long}`, ...placeholder.split('|')], flag.argChoices, root);
  }
  if (typed.startsWith('-') && !isPastFlags)
    return optionsOf(command).flatMap(({ long, description }) => (long ? [[long, description]] : []));
  const children = command.createHelp().visibleCommands(command);
  if (children.length > 0) return operands > 0 ? [] : children.map((child) => [child.name(), child.description()]);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  if (!argument) return [];
  // The `name` of `worker remove` is a worker's.
  const names = argument.name() === 'name' ? [`${command.parent?.name()}`] : argument.name().split('|');
  return valuesOf(names, argument.argChoices, root);
}

function optionsOf(command: Command): Option[] {
  const help = command.createHelp();
  return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
}
