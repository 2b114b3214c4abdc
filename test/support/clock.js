// Loaded with --import, moves the wall clock by the milliseconds in the file that CLOCK names. Timers are not moved,
// as they are not by sleep or by setting the time.
import { readFileSync } from 'node:fs';

const { now } = Date;
Date.now = () => now() + Number(readFileSync(process.env.CLOCK, 'utf8'));
