// The parts of sharing that are in the first load. The dialog loads on demand.
import type { Room } from '../../client/room.ts';
import { text } from '../../i18n/messages.ts';
import type { Share } from '../../protocol/types.ts';
import { createButton, el, getElement } from '../../ui/dom.ts';
import { loadModule } from '../../ui/load_module.ts';
import { hasToken, subscribeToShare } from './share_link.ts';

export async function openShareDialog(room: Room): Promise<void> {
  await (await loadModule(import('./share_dialog.ts')))?.showShareDialog(room);
}

/** Tells a controller when the room's link gains a token, since viewers with the previous link are then locked out. */
export function mountLockoutNotice(room: Room): void {
  const notice = el(
    'div',
    { class: 'card lockout' },
    el('p', {}, el('b', {}, text.linkChanged), ' ', text.viewersLockedOut),
    el(
      'div',
      { class: 'actions' },
      createButton(text.showNewLink, () => openShareDialog(room), 'primary'),
      createButton(text.notNow, () => notice.remove()),
    ),
  );
  let hadToken: boolean | undefined;
  const update = (share: Share) => {
    if (!hasToken(share)) notice.remove();
    else if (hadToken === false && !document.querySelector('.share-dialog')) getElement('notices').append(notice);
    hadToken = hasToken(share);
  };
  subscribeToShare(room, update, () => room.canControl);
}
