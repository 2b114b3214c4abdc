// The library. All that is exported here is a promise to its users.
/// <reference types="node" preserve="true" />
export type { Chosen } from './broker/calls/choose.ts';
export type { Result } from './broker/summary.ts';
export type { Status, WorkerStatus } from './broker/workers/status.ts';
export type { MessageOptions, OpenOptions, Queue } from './library/interface.ts';
export { openQueue } from './library/open.ts';
export { SwarmqError } from './message/errors.ts';
export type { Report, State } from './message/states.ts';
export type { Summary } from './message/summary.ts';
export type { QueueEvent } from './store/events.ts';
