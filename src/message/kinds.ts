// Apart from the options' schema, which a hook must not have to load.
export const KINDS = ['task', 'note', 'raw'] as const;
export const PRIORITIES = ['high', 'normal', 'low'] as const;
/** Only `swarmq reply` makes a reply, since it must see the pane wait. */
export type Kind = (typeof KINDS)[number] | 'reply';
export type Priority = (typeof PRIORITIES)[number];
