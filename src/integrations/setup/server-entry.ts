/** How an agent starts `swarmq mcp`. */
export interface Server {
  command: string;
  args: string[];
}

export const FOREIGN_SERVER = 'expected no MCP server called swarmq, or one that `swarmq setup` wrote';

export const isOwnServer = (entry: unknown): boolean =>
  /\/swarmq\.cjs\b/.test(`${(entry as Server | undefined)?.args}`);
