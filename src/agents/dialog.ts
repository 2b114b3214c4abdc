import type { Profile } from './profile.ts';
import { regionText } from './rules.ts';
import type { Screen } from './screen.ts';

export interface DialogOption {
  number: number;
  label: string;
  /** Null where the agent shows that by colour alone. */
  selected: boolean | null;
}

/** The options of the open dialog, by the first of the profile's patterns that finds any. */
export function readOptions(screen: Screen, profile: Profile): DialogOption[] {
  const text = regionText(screen, profile, 'dialog');
  for (const pattern of profile.options) {
    const all = Array.from(text.matchAll(new RegExp(pattern, 'gmu')), ({ groups }) => groups ?? {});
    // A numbered list higher up belongs to the transcript.
    const found = all.slice(
      Math.max(
        0,
        all.findLastIndex(({ number }) => number === '1'),
      ),
    );
    const showsChoice = found.some(({ selected }) => selected);
    if (found.length === 0) continue;
    return found.map(({ number, label = '', selected }, index) => ({
      number: Number(number ?? index + 1),
      label,
      selected: showsChoice ? Boolean(selected) : null,
    }));
  }
  return [];
}
