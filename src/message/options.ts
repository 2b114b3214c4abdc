import * as z from 'zod/mini';
import { lifetime } from './duration.ts';
import { SwarmqError, shown } from './errors.ts';
import { NAME, NAME_RULE, nearest } from './names.ts';

export const KINDS = ['task', 'note', 'raw'] as const;
export const PRIORITIES = ['high', 'normal', 'low'] as const;
/** Only `swarmq reply` makes a reply, since it must see the pane wait. */
export type Kind = (typeof KINDS)[number] | 'reply';
export type Priority = (typeof PRIORITIES)[number];

const keyword = <const T extends readonly string[]>(words: T) =>
  z.pipe(z.string().check(z.toLowerCase()), z.enum(words, `one of ${words.join(', ')}`));

/** Every option of a message. Flags, front matter and envelopes all follow from this table. */
export const OPTIONS = {
  id: { value: 'id', help: 'your own id, unique in the queue', schema: z.string().check(z.regex(NAME, NAME_RULE)) },
  kind: { value: 'kind', help: `${KINDS.join(', ')} (default: task)`, schema: keyword(KINDS) },
  from: {
    value: 'name',
    help: "the sender's name",
    schema: z.string().check(z.regex(/^\P{Cc}{1,128}$/u, 'a name on one line, of up to 128 characters')),
  },
  ttl: { value: 'duration', help: 'how long it may wait: 90s, 10m, 1h30m, never (default: 24h)', schema: lifetime },
  priority: { value: 'level', help: `${PRIORITIES.join(', ')} (default: normal)`, schema: keyword(PRIORITIES) },
  fresh: { value: undefined, help: "clear the agent's conversation first", schema: z.stringbool('true or false') },
} as const;

/** Refused by name: ignoring one of these would carry out a message on terms that its sender did not set. */
export const RESERVED_OPTIONS = ['at', 'after', 'deadline', 'replace', 'notify', 'attach'] as const;

export type OptionName = keyof typeof OPTIONS;
export type Options = { [Name in OptionName]?: z.output<(typeof OPTIONS)[Name]['schema']> };

/** One key and value as the sender wrote them. `value` is undefined when it is not plain text. */
export interface Field {
  key: string;
  value: string | undefined;
  line?: number;
}

const KEYS: string[] = [...Object.keys(OPTIONS), ...RESERVED_OPTIONS];
const LONG_KEYS = KEYS.filter((key) => key.length >= 5);

/** Whether a key is an option, or so near to one that it was meant as one. */
export const meansOption = (key: string): boolean =>
  KEYS.includes(key.toLowerCase()) || nearest(key, LONG_KEYS, 1) !== undefined;

export function readOptions(fields: Field[]): Options {
  const options: Record<string, unknown> = {};
  for (const field of fields) {
    const name = field.key.toLowerCase();
    if (name in options) throw faultAt(field.line, `${name} is given twice`);
    options[name] = readValue(name, field);
  }
  return options;
}

export const faultAt = (line: number | undefined, cause: string): SwarmqError =>
  new SwarmqError(line === undefined ? cause : `line ${line}: ${cause}`);

function readValue(name: string, { key, value, line }: Field): unknown {
  if (!KEYS.includes(name)) {
    throw faultAt(line, `${shown(key)} is not an option; did you mean ${nearest(key, KEYS, 2) ?? 'another'}?`);
  }
  if (!Object.hasOwn(OPTIONS, name)) throw faultAt(line, `the option ${name} is not supported by this version`);
  if (value === undefined) throw faultAt(line, `${name} needs one plain value`);
  const result = OPTIONS[name as OptionName].schema.safeParse(value.trim());
  if (result.success) return result.data;
  throw faultAt(line, `${name} must be ${result.error.issues[0]?.message}, not ${shown(value)}`);
}
