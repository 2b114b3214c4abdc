import * as z from 'zod/mini';
import { PANE_STATES } from './driver.ts';

const pattern = z.pipe(
  z.string().check(z.refine(compiles, 'not a regular expression')),
  z.transform((source) => new RegExp(source, 'mu')),
);

const milliseconds = z.prefault(z.int().check(z.gte(0), z.lte(10_000)), 0);

const rule = z.strictObject({
  name: z.string(),
  state: z.enum(PANE_STATES),
  region: z.enum(['title', 'footer', 'status', 'dialog']),
  match: pattern,
  reason: z.optional(z.string()),
});

/** docs/agents.md explains each key. */
export const profileSchema = z.strictObject({
  verified: z.optional(z.string()),
  program: pattern,
  box: z.strictObject({
    top: pattern,
    bottom: pattern,
    prompt: pattern,
  }),
  rules: z.array(rule),
  paste: z.prefault(
    z.strictObject({
      collapsed: z.optional(pattern),
      wraps: z.optional(z.strictObject({ lines: z.int(), chars: z.int() })),
      enter_gap_ms: milliseconds,
      settle_ms: milliseconds,
    }),
    {},
  ),
  transcript: z.strictObject({
    bullet: pattern,
    chrome: pattern,
  }),
  shell_escape: z.optional(z.string()),
});

export type ProfileData = z.input<typeof profileSchema>;
export type Profile = z.output<typeof profileSchema>;
export type Rule = z.output<typeof rule>;

function compiles(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'mu'));
  } catch {
    return false;
  }
}
