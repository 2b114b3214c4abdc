// The notes that an agent's hook may pass on in the middle of a turn. A hook runs at every tool call, so it looks here
// and not through all open mail.
import type { Header } from '../../message/message.ts';
import { appendTo, listFolder, remove } from '../disk/files.ts';
import type { Layout } from '../layout.ts';

const maySteer = ({ kind, now }: Header): boolean =>
  kind === 'note' && now !== undefined && !now.interrupt && !now.stage;

export function offerSteering(layout: Layout, header: Header): void {
  if (maySteer(header)) appendTo(layout.steer(header.worker, header.id), '');
}

export function withdrawSteering(layout: Layout, header: Header): void {
  if (maySteer(header)) remove(layout.steer(header.worker, header.id));
}

export const steeringIds = (layout: Layout, worker: string): string[] => listFolder(layout.steer(worker));
