// Edits JSON with comments in place. The library's own `modify` reformats the lines around an edit and drops their
// comments, so only its parser is used, from the one build that can be bundled.
import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser/lib/esm/main.js';
import { Flaw, lineEndOf, splice } from './editor.ts';

export { getNodeValue, type Node };

export function parseObject(text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first && root) return expectType(text, root, 'object');
  const words = first ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&') : 'no value';
  throw new Flaw(`not valid JSON (${words.toLowerCase()})`, text, first?.offset ?? 0);
}

/** Of two keys with one name the last counts, as it does for the agents. */
export const member = (node: Node | undefined, key: string): Node | undefined =>
  node?.type === 'object'
    ? node.children?.findLast((pair) => pair.children?.[0]?.value === key)?.children?.[1]
    : undefined;

export const items = (node: Node | undefined): Node[] => (node?.type === 'array' && node.children) || [];

export const replaceValue = (text: string, node: Node, value: unknown): string =>
  splice(text, node.offset, endOf(node), JSON.stringify(value));

/** Appends to the array at `path`, and makes as much of the path as is missing. */
export function appendAt(text: string, path: string[], value: unknown): string {
  const node = path.reduce(member, parseObject(text) as Node | undefined);
  return node ? append(text, expectType(text, node, 'array'), '', value) : setAt(text, path, [value]);
}

/** Sets the value at `path`, and makes as much of the path as is missing. */
export function setAt(text: string, path: string[], value: unknown): string {
  let node = parseObject(text);
  for (const [depth, key] of path.entries()) {
    const next = member(expectType(text, node, 'object'), key);
    if (!next) {
      const nested = path.slice(depth + 1).reduceRight<unknown>((inner, name) => ({ [name]: inner }), value);
      return append(text, node, `${JSON.stringify(key)}: `, nested);
    }
    node = next;
  }
  return JSON.stringify(getNodeValue(node)) === JSON.stringify(value) ? text : replaceValue(text, node, value);
}

/** Takes out a value, and each container that held nothing else. */
export function removeValue(text: string, node: Node): string {
  const entry = node.parent?.type === 'property' ? node.parent : node;
  const container = entry.parent;
  if (!container) return text;
  const rest = cut(text, entry, container.children?.at(-2));
  const close = endOf(container) - 1 - (text.length - rest.length);
  if (rest.slice(container.offset + 1, close).trim()) return rest;
  return container.parent ? removeValue(text, container) : splice(rest, container.offset + 1, close);
}

function append(text: string, container: Node, label: string, value: unknown): string {
  const last = container.children?.at(-1);
  const close = endOf(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const isSpread = text.slice(at, close).includes('\n');
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;

  const eol = lineEndOf(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, container.offset);
  const indent =
    last && text.slice(container.offset, last.offset).includes('\n') ? indentAt(text, last.offset) : outer + unit;
  const spread = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', eol + indent);
  if (!last) return splice(text, at, at, isSpread ? spread : spread + eol + outer);

  const entry = isSpread ? spread : ` ${label}${JSON.stringify(value)}`;
  if (hasTrailingComma) return splice(text, at, at, `${entry},`);
  return splice(splice(text, at, at, entry), endOf(last), endOf(last), ',');
}

/** Cuts an entry and one comma: its own, or for the last entry that of the one before. */
function cut(text: string, entry: Node, lastButOne: Node | undefined): string {
  const comma = commaAfter(text, entry);
  const before = text.slice(0, entry.offset);
  const after = (comma === undefined ? text : splice(text, comma, comma + 1)).slice(endOf(entry));
  // The line break before it may be what ends a comment.
  const keepsLine = /\n[ \t]*$/.test(before) && !/^[ \t]*\r?\n/.test(after);
  const rest = keepsLine ? before + after.trimStart() : before.trimEnd() + after;
  const spare = comma === undefined && lastButOne ? commaAfter(text, lastButOne) : undefined;
  return spare === undefined ? rest : splice(rest, spare, spare + 1);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function expectType(text: string, node: Node, type: 'object' | 'array'): Node {
  if (node.type === type) return node;
  throw new Flaw(`expected a JSON ${type}, and found a value of type ${node.type}`, text, node.offset);
}

const endOf = (node: Node): number => node.offset + node.length;

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
