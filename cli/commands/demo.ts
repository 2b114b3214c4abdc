import type { Command } from 'commander';
import { example } from '../command.ts';
import { playDemo } from '../demo/script.ts';
import { withStage } from '../demo/stage.ts';

export const define = (program: Command): Command =>
  program
    .command('demo')
    .description('see it work, on a private tmux server and a temporary queue')
    .addHelpText('after', example('swarmq demo'))
    .action(() => withStage(playDemo));
