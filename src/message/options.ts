import * as z from 'zod/mini';
import { duration, lifetime } from './duration.ts';
import { SwarmqError, shown } from './errors.ts';
import { KINDS, PRIORITIES } from './kinds.ts';
import { NAME, NAME_RULE, nearest } from './names.ts';
import { isoTime, resolveTime } from './time.ts';

const keyword = <const T extends readonly string[]>(words: T) =>
  z.pipe(z.string().check(z.toLowerCase()), z.enum(words, `one of ${words.join(', ')}`));

const oneLine = (what: string) =>
  z.string().check(z.regex(/^\P{Cc}{1,128}$/u, `${what} on one line, of up to 128 characters`));

const time = z
  .string()
  .check(z.refine((text) => resolveTime(text, 0) !== undefined, 'a time such as 2027-01-31T09:00, 09:00 or +2h'));

const ids = z.pipe(
  z.string().check(z.regex(/[^,\s]/, 'one or more ids')),
  z.transform((text) => [...new Set(text.split(/[,\s]+/).filter(Boolean))]),
);

/** Every option of a message. Flags, front matter and envelopes all follow from this table. */
export const OPTIONS = {
  id: { value: 'id', help: 'your own id, unique in the queue', schema: z.string().check(z.regex(NAME, NAME_RULE)) },
  kind: { value: 'kind', help: `${KINDS.join(', ')} (default: task)`, schema: keyword(KINDS) },
  from: { value: 'name', help: "the sender's name", schema: oneLine('a name') },
  ttl: { value: 'duration', help: 'how long it may wait: 90s, 10m, 1h30m, never (default: 24h)', schema: lifetime },
  priority: { value: 'level', help: `${PRIORITIES.join(', ')} (default: normal)`, schema: keyword(PRIORITIES) },
  at: { value: 'time', help: 'not before this time: ISO 8601, HH:MM or +2h', schema: time },
  after: { value: 'ids', help: 'not before these messages are done', schema: ids, isList: true },
  deadline: { value: 'duration', help: 'how long the worker may take after delivery', schema: duration },
  replace: {
    value: 'key',
    help: 'cancel undelivered mail to this address with the same key',
    schema: oneLine('a key'),
  },
  fresh: { value: undefined, help: "clear the agent's conversation first", schema: z.stringbool('true or false') },
  notify: {
    value: undefined,
    help: 'send the sending worker a note when the task ends or asks',
    schema: z.stringbool('true or false'),
  },
} as const;

export type OptionName = keyof typeof OPTIONS;
export type Options = { [Name in OptionName]?: z.output<(typeof OPTIONS)[Name]['schema']> };

/** One key and value as the sender wrote them. `value` is undefined when it is not plain text. */
export interface Field {
  key: string;
  value: string | undefined;
  /** Its items, when it is a list of plain texts. */
  list?: string[] | undefined;
  line?: number;
}

const KEYS: string[] = [...Object.keys(OPTIONS), 'attach'];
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

function readValue(name: string, { key, line, ...given }: Field): unknown {
  if (!KEYS.includes(name)) {
    throw faultAt(line, `${shown(key)} is not an option; did you mean ${nearest(key, KEYS, 2) ?? 'another'}?`);
  }
  if (name === 'attach') throw faultAt(line, 'a message cannot name a file to be read; use `swarmq enqueue --attach`');
  const option = OPTIONS[name as OptionName];
  const value = given.value ?? ('isList' in option ? given.list?.join() : undefined);
  if (value === undefined) throw faultAt(line, `${name} needs one plain value`);
  if (given.list?.length === 0) return undefined;
  const result = option.schema.safeParse(value.trim());
  if (result.success) return result.data;
  throw faultAt(line, `${name} must be ${result.error.issues[0]?.message}, not ${shown(value)}`);
}

/** Reads options that are given as values: a command's flags, a JSON object, a library call's arguments. */
export const fieldsOf = (values: object): Field[] =>
  Object.entries(values)
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([key, value]) => ({
      key,
      value: typeof value === 'object' ? undefined : String(value),
      list: Array.isArray(value) && value.every((item) => typeof item !== 'object') ? value.map(String) : undefined,
    }));

/** Options as a person writes them, for another process to read. A time is fixed here, in the sender's own zone. */
export const asWritten = ({ ttl, deadline, at, ...others }: Options): Record<string, unknown> => ({
  ...others,
  ...(ttl !== undefined && { ttl: ttl === null ? 'never' : `${ttl}ms` }),
  ...(deadline !== undefined && { deadline: `${deadline}ms` }),
  ...(at && { at: at.startsWith('+') ? at : isoTime(resolveTime(at, Date.now()) as number) }),
});
