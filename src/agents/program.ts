import { basename } from 'node:path';

/** A process, reduced to what stays the same when the program is started again. */
export interface Program {
  name: string;
  /** The file that an interpreter runs, or `-c` for code on its command line. */
  script?: string;
  pid?: number;
}

const SHELLS = /^(ba|da|z|k|fi)?sh$/;
const INTERPRETERS = /^(node(js)?|bun|deno|python[\d.]*|ruby|perl)$/i;
const INLINE_CODE = /^-([a-z]*c|e|-eval)$/;
const TAKES_VALUE = /^(--(rcfile|init-file|require|import|loader)|[-+]o|-O|-r|-X|-W)$/;

export function programOf(argv: string[]): Program {
  const [command = '', ...words] = argv;
  const name = basename(command).replace(/^-/, '');
  if (!SHELLS.test(name) && !INTERPRETERS.test(name)) return { name };
  const index = words.findIndex((word, at) => !/^[-+]/.test(word) && !TAKES_VALUE.test(words[at - 1] ?? ''));
  if (index === -1) return { name };
  return {
    name,
    script: words.slice(0, index).some((word) => INLINE_CODE.test(word)) ? '-c' : (words[index] as string),
  };
}

/** How a binding names its program. */
export const labelOf = ({ name, script }: Program): string => (script ? `${name} ${basename(script)}` : name);

/** The program that a person would say is running: the first that is more than a `sh -c` around another. */
export const mainProgram = (foreground: Program[]): Program | undefined =>
  foreground.find(({ name, script }) => !(SHELLS.test(name) && script === '-c')) ?? foreground[0];

export const includesProgram = (foreground: Program[], label: string): boolean =>
  foreground.some((program) => labelOf(program) === label);

export const interactiveShell = (program: Program | undefined): 'bash' | 'zsh' | undefined =>
  program?.script ? undefined : (['bash', 'zsh'] as const).find((shell) => shell === program?.name);
