// What can be told from a worker's command line: its agent, and whether swarmq's arguments would reach that. Pure.
import { basename } from 'node:path';
import { parse } from 'shell-quote';
import type { Profile } from '../agents/profile.ts';
import { interactiveShell, programOf } from '../agents/program.ts';
import { SwarmqError } from '../message/errors.ts';
import { shellQuote } from '../message/text.ts';
import type { Member } from '../store/teams/saved.ts';

export interface CommandKind {
  agent: string | undefined;
  takesArguments: boolean;
  resumes: Member['resumes'];
  /** Why an agent will not be resumed. */
  notice?: string;
}

/** What these run cannot see this machine's files. */
const ELSEWHERE = /^(ssh|mosh|docker|podman|kubectl|devcontainer)$/;
/** These start the next word with all its arguments. */
const PREFIX = /^([A-Za-z_]\w*=.*|exec|env|node)$/s;

export const commandLineOf = (run: string | string[]): string =>
  typeof run === 'string' ? run.trim() : run.map(shellQuote).join(' ');

export function readCommand(
  line: string,
  given: { agent?: string | undefined; prompt?: string | undefined },
  profiles: Map<string, Profile>,
): CommandKind {
  if (given.agent && given.prompt) throw new SwarmqError('give agent or prompt, not both');
  const plain = { takesArguments: false, resumes: 'no' } as const;
  if (given.prompt || given.agent === 'shell') return { ...plain, agent: given.agent ?? 'prompt' };
  const words = lastCommand(line);
  // A package is named for its program, with a scope and a version.
  const formsOf = (word: string): string[] => [
    word,
    `${word.replace(/(?<=.)@.*/, '')}/`,
    word.replace(/(?<=.)@.*/, ''),
  ];
  const agentIn = (word: string): string | undefined =>
    [...profiles].find(([, { program }]) => formsOf(word).some((form) => program.test(form)))?.[0];
  const started = words.slice(words.findIndex((word) => !PREFIX.test(word)));
  const direct = agentIn(started[0] ?? '');
  const agent =
    given.agent ?? direct ?? onlyAgent(words.flatMap((word) => (/^[\d.]+$/.test(word) ? [] : (agentIn(word) ?? []))));
  if (!agent && interactiveShell(programOf(started)))
    throw new SwarmqError('to run mail in a shell as scripts, add "agent: shell"');
  if (!agent)
    return {
      ...plain,
      agent,
      notice: 'its command names no agent; if it passes its arguments on to one, add "agent: NAME"',
    };
  const isNamedEarlier = !words.some(agentIn) && line.split(/[\s;&|]+/).some((word) => agentIn(word) === agent);
  if (words.length === 0 || isNamedEarlier || words.some((word) => ELSEWHERE.test(basename(word))))
    return { ...plain, agent, notice: 'swarmq cannot add arguments to its command' };
  const { session } = profiles.get(agent) ?? {};
  const own = words.find((word) => session?.own?.test(word) && word !== started[0]);
  if (!session || own) {
    const notice = own
      ? `its command has ${own}; take that out, and swarmq resumes it by id`
      : `the profile of ${agent} has no session key`;
    return { agent, takesArguments: true, resumes: 'no', notice };
  }
  return { agent, takesArguments: true, resumes: direct ? 'yes' : 'through-wrapper' };
}

/** A user, a host or a folder can have an agent's name, as in `ssh pi claude`. */
function onlyAgent(named: string[]): string | undefined {
  const [agent, other] = new Set(named);
  if (other) throw new SwarmqError(`its command names both ${agent} and ${other}; say which runs with "agent: NAME"`);
  return agent;
}

/** The words of the command that arguments at the end of the line would go to. None if they would be lost. */
function lastCommand(line: string): string[] {
  const tokens = parse(line.replaceAll('\\\n', '').split('\n').at(-1) ?? '', (name) => `$${name}`);
  const isBreak = (token: (typeof tokens)[number]): boolean =>
    typeof token !== 'string' && !('op' in token && /^(glob|[<>].*)$/.test(token.op));
  const start = tokens.findLastIndex(isBreak) + 1;
  const isPiped = tokens
    .slice(start - 1, start)
    .some((token) => typeof token !== 'string' && 'op' in token && token.op === '|');
  return isPiped ? [] : tokens.slice(start).filter((token) => typeof token === 'string');
}
