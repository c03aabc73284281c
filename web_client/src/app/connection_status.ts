import type { Room } from '../client/room.ts';
import { getPageUrl, roomId } from '../client/url.ts';
import { createTokenForm } from '../features/access/token_form.ts';
import { formatError } from '../i18n/errors.ts';
import { text } from '../i18n/messages.ts';
import { MAIN_ROOM } from '../protocol/types.ts';
import { el, getElement } from '../ui/dom.ts';
import { createIcon } from '../ui/icons.ts';
import { dismissToast, showToast } from '../ui/toast.ts';

export function createMainRoomLink(): HTMLElement {
  const attributes = { class: 'button', href: getPageUrl(MAIN_ROOM).href };
  return el('a', attributes, createIcon('back'), el('span', {}, text.backToMain));
}

function createBlockingScreen(heading: Node[], message: string, ...actions: HTMLElement[]): HTMLElement {
  return el(
    'div',
    { class: 'card' },
    el('div', { class: 'blocker-message', role: 'status' }, ...heading, el('p', {}, message)),
    ...actions,
  );
}

function createLockScreen(room: Room, signal: AbortSignal): HTMLElement {
  return createBlockingScreen(
    [createIcon('lock'), el('h2', {}, text.lockedTitle)],
    text.locked,
    createTokenForm(room, signal, text.linkPlaceholder),
    ...(roomId === MAIN_ROOM ? [] : [createMainRoomLink()]),
  );
}

/** Shows the connection state, and a blocking screen while the room is locked or has ended. */
export function mountConnectionStatus(room: Room): void {
  const blockingScreens: Record<string, ((signal: AbortSignal) => HTMLElement) | undefined> = {
    locked: (signal) => createLockScreen(room, signal),
    ended: () => createBlockingScreen([el('h2', {}, text.endedTitle)], text.ended, createMainRoomLink()),
  };
  let screenLifetime = new AbortController();
  const statusMessages: Record<string, string | undefined> = {
    connecting: text.connecting,
    lost: text.reconnecting,
    originUnavailable: text.originUnavailable,
  };

  const update = () => {
    const { state, closeReason } = room;
    screenLifetime.abort();
    screenLifetime = new AbortController();
    const blockingScreen = blockingScreens[state]?.(screenLifetime.signal);
    if (blockingScreen) dismissToast();
    const message = statusMessages[state] ?? '';
    document.body.dataset.connection = state === 'live' ? 'live' : 'reconnecting';
    document.body.classList.toggle('blocked', blockingScreen !== undefined);
    getElement('blocker').replaceChildren(...(blockingScreen ? [blockingScreen] : []));
    getElement('controls').inert = getElement('tools').inert = state !== 'live';
    const status = message && closeReason ? `${message} (${closeReason})` : message;
    if (getElement('connection-status').textContent !== status) getElement('connection-status').textContent = status;
  };
  room.stateChanged.listen(update);
  update();

  room.requestFailed.listen((error) => showToast(formatError(error)));
  room.tokenValidated.listen((accessLevel) => {
    const hasTokenForm = document.querySelector('.token-form');
    if (accessLevel === 'none' && !hasTokenForm && !room.canControl) showToast(text.wrongToken);
  });
}
