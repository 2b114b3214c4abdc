import { text } from 'node:stream/consumers';
import { Argument, type Command, Option } from 'commander';
import { example } from '../command.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { print } from '../output.ts';

export const define = (program: Command): Command =>
  program
    .command('completion')
    .description('print a script that completes commands, flags and worker names')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addOption(new Option('--answer', 'complete the command line that is on standard input').hideHelp())
    .addHelpText('after', example('eval "$(swarmq completion bash)"', 'eval "$(swarmq completion zsh)"'))
    .action(async (shell: keyof typeof SCRIPTS, { answer }: { answer?: boolean }) => {
      if (!answer) return print(SCRIPTS[shell]);
      const { complete } = await import('../completion/complete.ts');
      const offer = complete(program, await text(process.stdin));
      print(typeof offer === 'string' ? offer : ['words', ...offer.map((pair) => pair.join(':'))].join('\n'));
    });
