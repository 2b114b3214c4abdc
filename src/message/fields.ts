import { isMap, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { Field } from './options.ts';

interface PlacedField extends Field {
  line: number;
  lastLine: number;
}

export interface Mapping {
  fields: PlacedField[];
  /** Why the text is not a well-formed mapping, if it is not. */
  fault?: { line: number; cause: string };
}

/** Reads the top level of a YAML mapping. Every scalar stays text, so `0022` is not 22. */
export function readMapping(source: string, firstLine: number): Mapping {
  const lineCounter = new LineCounter();
  const options = { schema: 'failsafe', lineCounter, uniqueKeys: false, prettyErrors: false } as const;
  const { contents, errors } = parseDocument(source, options);
  const lineOf = (offset: number): number => lineCounter.linePos(offset).line + firstLine - 1;
  const fields = (isMap(contents) ? contents.items : []).map(({ key, value }) => ({
    key: String(key).trim(),
    value: isScalar(value) ? String(value.value ?? '') : undefined,
    list: isSeq(value) && value.items.every(isScalar) ? value.items.map(String) : undefined,
    line: lineOf(key?.range[0] ?? 0),
    lastLine: lineOf(Math.max(1, (value ?? key)?.range[1] ?? 0) - 1),
  }));
  const [error] = errors;
  if (error) return { fields, fault: { line: lineOf(error.pos[0]), cause: error.message } };
  if (!isMap(contents)) return { fields, fault: { line: firstLine, cause: 'expected lines like "key: value"' } };
  return { fields };
}

/** The keys that start a line. For text that is too broken, or too long, to parse. */
export const leadingKeys = (source: string): string[] =>
  Array.from(source.matchAll(/^["']?([^\s:"'#]{1,64})["']?[ \t]*:/gm), ([, key]) => key as string);
