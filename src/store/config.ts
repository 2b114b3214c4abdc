import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { duration, lifetime } from '../message/duration.ts';
import { SwarmqError } from '../message/errors.ts';
import { NAME, NAME_RULE } from '../message/names.ts';
import type { Layout } from './layout.ts';
import { parseYamlFile, type YamlFile } from './yaml-file.ts';

export const FORMAT_VERSION = 1;

const flag = z.stringbool();

const bindingSchema = z.strictObject({
  agent: z.string(),
  pane: z.string().check(z.regex(/^%\d+$/, 'a pane id, such as "%3"')),
  socket: z.string(),
  program: z.string(),
  prompt: z.optional(z.string()),
  allow_shell: z.optional(flag),
});

/** A heading with nothing under it is an empty section. */
const section = <T extends z.ZodMiniType>(schema: T) =>
  z.pipe(
    z.transform((value): unknown => value || {}),
    schema,
  );

const configSchema = z.strictObject({
  version: z.literal(String(FORMAT_VERSION)),
  settings: section(
    z.strictObject({
      ttl: z.prefault(lifetime, '24h'),
      unreported_after: z.prefault(duration, '2s'),
    }),
  ),
  workers: section(z.record(z.string().check(z.regex(NAME, NAME_RULE)), bindingSchema)),
});

export type Binding = z.output<typeof bindingSchema>;
export type Worker = Binding & { name: string };

export interface Config {
  settings: z.output<typeof configSchema>['settings'];
  workers: Map<string, Worker>;
}

export const readConfig = (layout: Layout): Config => checkConfig(layout, readConfigFile(layout));

/** Every scalar is read as text, so a worker called `0022` keeps its name. */
export const readConfigFile = (layout: Layout): YamlFile =>
  parseYamlFile(layout.config, readFileSync(layout.config, 'utf8'), 'failsafe');

export function checkConfig(layout: Layout, file: YamlFile): Config {
  const version = Number(file.document.get('version'));
  if (version > FORMAT_VERSION) {
    const cause = `${layout.config} has format version ${version}, and this swarmq reads version ${FORMAT_VERSION}`;
    throw new SwarmqError(cause, 'Upgrade swarmq.');
  }
  const { settings, workers } = file.check(configSchema);
  return { settings, workers: new Map(Object.entries(workers).map(([name, binding]) => [name, { ...binding, name }])) };
}
