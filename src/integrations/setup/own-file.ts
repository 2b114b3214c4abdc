import { type Editor, Flaw, lineEndOf } from './editor.ts';

const MARK = 'Written by `swarmq setup`';

/** A whole file of swarmq's. Its first line is a comment that tells it from a person's file of the same name. */
export const ownFile = (comment: (words: string) => string, content: (old: string) => string): Editor => ({
  add(text) {
    if (text.trim() && !text.includes(MARK)) throw new Flaw('expected a file that swarmq wrote, or none', text, 0);
    return `${comment(`${MARK}, which overwrites edits.`)}\n${content(text)}\n`.replaceAll('\n', lineEndOf(text));
  },
  remove: (text) => (text.includes(MARK) ? '' : text),
});
