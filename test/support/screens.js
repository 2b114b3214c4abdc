import { readdirSync, readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { agentDriver } from '../../src/agents/agent.ts';
import { profileSchema } from '../../src/agents/profile.ts';
import { BUILT_IN } from '../../src/agents/profiles/index.ts';
import { Screen } from '../../src/agents/screen.ts';

const FOLDER = new URL('../screens/', import.meta.url);

export const driverOf = (agent) => agentDriver(profileSchema.parse(BUILT_IN[agent]));

export const screensOf = (agent) => readdirSync(new URL(agent, FOLDER)).map((file) => file.replace(/\.screen$/, ''));

export const loadScreen = (agent, name) =>
  parseScreen(readFileSync(new URL(`${agent}/${name}.screen`, FOLDER), 'utf8'));

export function parseScreen(text) {
  const [first, ...rest] = text.split('\n');
  const { state, ...formats } = JSON.parse(first);
  const rows = rest.slice(0, formats.height);
  return { state, screen: new Screen({ ...formats, rows, lines: rows.map(stripVTControlCharacters) }) };
}
