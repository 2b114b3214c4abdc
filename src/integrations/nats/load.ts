import { createRequire } from 'node:module';
import type * as Clients from './clients.ts';

export const nats = (): typeof Clients => createRequire(import.meta.url)('./nats-clients.cjs');
