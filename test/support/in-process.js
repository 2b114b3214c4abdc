// The parts of swarmq that tests call in their own process. They get this file bundled: see bundle.js.
export { ownDesk } from '../../cli/desks/own.ts';
export { labelOf, programOf } from '../../src/agents/program.ts';
export { stopWatcher } from '../../src/broker/calls/stop.ts';
export { listMessages } from '../../src/broker/lookup.ts';
export { withPanes } from '../../src/broker/panes/panes.ts';
export { loadQueue } from '../../src/broker/queue.ts';
export { summariser } from '../../src/broker/summary.ts';
export { bindPane, checkRequest, recordBinding } from '../../src/broker/workers/bind.ts';
export { openFolder } from '../../src/library/local.ts';
export { initQueue } from '../../src/store/init.ts';
