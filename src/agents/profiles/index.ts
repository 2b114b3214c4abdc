import type { ProfileData } from '../profile.ts';
import { claude } from './claude.ts';

export const BUILT_IN: Record<string, ProfileData> = { claude };
