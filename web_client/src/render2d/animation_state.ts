import type { Description } from '../protocol/types.ts';

/** Whether pausing the room stops the items. False for live items. */
export const isTickDriven = ({ data }: Description) => !data || data.time !== null;

export const isStatic = (room: Description) => (isTickDriven(room) ? room.paused : room.data?.source !== 'live');
