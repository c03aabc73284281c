import { Coalescer } from '../../client/coalescer.ts';
import type { Room } from '../../client/room.ts';
import { getPageUrl, readFragment } from '../../client/url.ts';
import type { Share } from '../../protocol/types.ts';

export const hasToken = ({ url }: Share) => readFragment('token', url) !== null;

export const getShareParams = () => ({ page_url: getPageUrl().href });

/** Calls `listener` with the room's link whenever that may have changed, while `isEnabled` returns true. */
export function subscribeToShare(
  room: Room,
  listener: (share: Share) => void,
  isEnabled: () => boolean,
  signal?: AbortSignal,
): void {
  const requests = new Coalescer<object>(() =>
    room.socket.call('room.share', getShareParams()).then(listener, () => {}),
  );
  let requestedFor: boolean | undefined;
  const update = () => {
    const holdsUserData = room.state === 'live' && isEnabled() ? room.description?.holds_user_data : undefined;
    if (holdsUserData !== undefined && holdsUserData !== requestedFor) requests.push({});
    requestedFor = holdsUserData;
  };
  room.descriptionChanged.listen(update, signal);
  // A restarted server has new tokens.
  room.stateChanged.listen(update, signal);
  update();
}
