import { createRequire } from 'node:module';
import type { Command } from 'commander';
import type * as Server from '../../src/integrations/mcp/server.ts';
import { example, rootOf } from '../command.ts';

export const define = (program: Command): Command =>
  program
    .command('mcp')
    .description('serve the queue to an agent as MCP tools, on standard input and output')
    .addHelpText('after', example('claude mcp add swarmq -- swarmq mcp'))
    .action(async (_: unknown, command: Command) => {
      const { serve }: typeof Server = createRequire(import.meta.url)('./mcp-server.cjs');
      await serve(rootOf(command));
    });
