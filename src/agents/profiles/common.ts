const { raw } = String;

export const RULE = '^─{8}';
export const SPINNER = '[⠁-⣿]';

/** `❯ 1. Yes`, inside any border. A description set apart on its right is left out. */
export const NUMBERED = raw`^[ │┃]*(?<selected>[❯›●>] )? *(?<number>\d+)\. +(?<label>\S+(?: \S+)*?)(?= {2}| *[│█]?$)`;

/** The rest of a notice: the rows that follow, up to a blank one. */
export const PARAGRAPH = raw`.*(?:\n.+)*`;
