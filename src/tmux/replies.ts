export interface Block {
  failed: boolean;
  lines: string[];
}

/** Makes a reader of control-mode output, line by line. It passes on the replies to this client's own commands. */
export function replyReader(onBlock: (block: Block) => void): (line: string) => void {
  let open: { end: string; error: string; lines: string[] } | undefined;
  return (line) => {
    if (!open) {
      const guard = line.slice('%begin'.length);
      if (line.startsWith('%begin ')) open = { end: `%end${guard}`, error: `%error${guard}`, lines: [] };
      return;
    }
    // Captured text can hold lines that start with %end, so the time and number must match too.
    const failed = line === open.error;
    if (!failed && line !== open.end) {
      open.lines.push(line);
      return;
    }
    if (open.end.endsWith(' 1')) onBlock({ failed, lines: open.lines });
    open = undefined;
  };
}
