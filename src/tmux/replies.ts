export interface Block {
  failed: boolean;
  lines: string[];
}

/** Makes a reader of control-mode output, line by line. It passes on the replies to this client's own commands. */
export function replyReader(onBlock: (block: Block) => void): (line: string) => void {
  let open: { guard: string; lines: string[] } | undefined;
  return (line) => {
    if (!open) {
      if (line.startsWith('%begin ')) open = { guard: line.slice('%begin '.length), lines: [] };
      return;
    }
    // Captured text can hold lines that start with %end, so the time and number must match too.
    const failed = line === `%error ${open.guard}`;
    if (!failed && line !== `%end ${open.guard}`) {
      open.lines.push(line);
      return;
    }
    if (open.guard.endsWith(' 1')) onBlock({ failed, lines: open.lines });
    open = undefined;
  };
}
