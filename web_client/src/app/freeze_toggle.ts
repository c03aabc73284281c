import type { FrameStream } from '../client/frame_stream.ts';
import { text } from '../i18n/messages.ts';
import { el } from '../ui/dom.ts';
import { createSwitchField } from '../ui/fields.ts';

/** Freezes the view locally. A watcher cannot pause the room, and a pause does not stop live items. */
export function createFreezeToggle(stream: FrameStream, badges: HTMLElement): HTMLElement {
  const badge = el('p', { class: 'badge' });
  badges.append(badge);
  return createSwitchField({ name: 'hold', label: text.freeze, hint: text.localToggleHint, isLocal: true }, (on) => {
    stream.setFrozen(on === true);
    badge.textContent = on ? text.frozen : '';
  }).element;
}
