// A bundle of its own, since it runs at every turn of an agent and must start quickly.
import { json } from 'node:stream/consumers';
import { passOn } from '../src/integrations/hook.ts';

try {
  passOn((await json(process.stdin)) as object);
} catch {
  // A hook only adds evidence. It must never fail its agent.
}
