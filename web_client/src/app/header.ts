import type { Room } from '../client/room.ts';
import { roomId } from '../client/url.ts';
import type { ForkRoomPrompt } from '../features/access/fork_room_prompt.ts';
import { mountLockoutNotice, openShareDialog } from '../features/access/share_controls.ts';
import { text } from '../i18n/messages.ts';
import { MAIN_ROOM } from '../protocol/types.ts';
import { createButton, createIconButton, el, getElement } from '../ui/dom.ts';
import { createIcon } from '../ui/icons.ts';
import { showNumber } from '../ui/stats_table.ts';
import { createMainRoomLink } from './connection_status.ts';

/** Shows the viewer count, this client's role and the Share button. */
export function mountHeader(room: Room, forkPrompt: ForkRoomPrompt): void {
  const count = el('b', { class: 'number', 'data-stat': 'viewers' });
  const noun = el('span');
  const inControl = el('span', { class: 'role in-control' }, text.inControl);
  const watching = createButton(text.watching, () => forkPrompt.open(), 'role');
  const shareButton = createIconButton('share', text.share, () => openShareDialog(room));
  const presence = getElement('presence');

  getElement('tagline').textContent = text.tagline;
  document.body.classList.toggle('in-copy', roomId !== MAIN_ROOM);
  if (roomId !== MAIN_ROOM) presence.append(createMainRoomLink());
  presence.append(
    el('span', { class: 'viewers' }, createIcon('viewers'), count, noun),
    inControl,
    watching,
    shareButton,
  );

  mountLockoutNotice(room);

  room.descriptionChanged.listen(({ viewers, can_control }) => {
    // The first description comes before this page's own stream has started.
    const viewerCount = Math.max(1, viewers);
    showNumber(count, viewerCount);
    noun.textContent = text.viewers(viewerCount);
    inControl.hidden = !can_control;
    watching.hidden = can_control;
    presence.hidden = false;
  });
}
