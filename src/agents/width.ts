// Columns as tmux counts them, which is by code point: `©` and `✔` take one, and a combining mark none.
import { eastAsianWidth } from 'get-east-asian-width';

const widthOf = (char: string): number =>
  /[\p{Mn}\p{Me}\p{Cf}]/u.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) as number);

export const columns = (text: string): number =>
  /^[ -~]*$/.test(text) ? text.length : [...text].reduce((sum, char) => sum + widthOf(char), 0);

/** Newer versions of tmux draw a joined or tinted emoji as one. */
export const fewestColumns = (text: string): number => columns(text.replace(/\u200d.|\p{Emoji_Modifier}/gu, ''));

/** The start of a row that fits in so many columns. */
export function leftOf(row: string, count: number): string {
  if (/^[ -~]*$/.test(row)) return row.slice(0, count);
  let [length, used] = [0, 0];
  for (const char of row) {
    used += widthOf(char);
    if (used > count) break;
    length += char.length;
  }
  return row.slice(0, length);
}
