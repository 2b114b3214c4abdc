import { SwarmqError } from './errors.ts';
import { leadingKeys, readMapping } from './fields.ts';
import { LIMITS, OPTIONS_TOO_LARGE } from './limits.ts';
import { faultAt, meansOption, type Options, readOptions } from './options.ts';

export interface Parsed {
  options: Options;
  body: string;
}

/** Splits options from the body. Front matter that is the document's own stays in the body. */
export function readFrontMatter(text: string): Parsed {
  const plain = { options: {}, body: text };
  const opening = /^\s*^---[^\S\n]*\n/my.exec(text)?.[0];
  if (!opening) return plain;
  const firstLine = opening.split('\n').length;
  const rest = text.slice(opening.length);
  const closing = /^(---|\.\.\.)[^\S\n]*$/m.exec(rest);
  if (!closing) {
    if (!namesOption(rest.split('\n', 1).join())) return plain;
    throw faultAt(firstLine - 1, 'the front matter is never closed; end it with a line of ---');
  }

  const source = rest.slice(0, closing.index);
  if (Buffer.byteLength(source) > LIMITS.optionBytes) {
    if (namesOption(source)) throw new SwarmqError(OPTIONS_TOO_LARGE);
    return plain;
  }
  const { fields, fault } = readMapping(source, firstLine);
  if (fault) {
    if (!namesOption(source.replace(/^[^\S\n]+/gm, ''))) return plain;
    throw faultAt(fault.line, `the front matter is not valid YAML: ${fault.cause}`);
  }

  const ours = fields.filter(({ key }) => meansOption(key));
  if (ours.length === 0) return plain;
  const options = readOptions(ours);
  if (ours.length === fields.length) return { options, body: rest.slice(closing.index + closing[0].length) };
  const theirs = fields.filter((field) => !ours.includes(field));
  const spans = (list: typeof fields, at: number): boolean => list.some((f) => f.line <= at && at <= f.lastLine);
  const kept = source.split('\n').filter((_, row) => !spans(ours, firstLine + row) || spans(theirs, firstLine + row));
  return { options, body: opening + kept.join('\n') + rest.slice(closing.index) };
}

const namesOption = (source: string): boolean => leadingKeys(source).some(meansOption);
