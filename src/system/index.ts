import { linux } from './linux.ts';
import type { Platform } from './platform.ts';
import { portable } from './portable.ts';

export const system: Platform = process.platform === 'linux' ? linux : portable;
