import type { Room } from '../../client/room.ts';
import { getPageUrl, readFragment, takeFragment } from '../../client/url.ts';
import { formatNumber } from '../../i18n/format.ts';
import { text } from '../../i18n/messages.ts';
import type { Params } from '../../protocol/types.ts';
import { createButton, el, getElement, setEnabled } from '../../ui/dom.ts';
import { showToast } from '../../ui/toast.ts';
import { Emitter } from '../../util/emitter.ts';
import { openTokenDialog } from './token_form.ts';

/** Prompts a watcher who uses a control to create a copy of the room, or a new room with another scene. */
export class ForkRoomPrompt {
  readonly changed = new Emitter();
  /** The parameter changes that the watcher attempted. The copy starts with them. */
  pendingParams: Params = {};
  /** The scene that the watcher selected. It replaces `pendingParams`. */
  scene?: string;
  private readonly message = el('p');
  private readonly card: HTMLElement;
  private readonly acceptButton = createButton(text.createCopy, () => this.createRoom(), 'primary');
  /** The control that opened the prompt, and whether Tab has already moved the focus from it to the card. */
  private trigger?: { control: HTMLElement; hasMovedFocus: boolean };
  private readonly room: Room;

  constructor(room: Room) {
    this.room = room;
    const decline = createButton(text.notNow, () => this.close());
    const enterToken = createButton(text.enterToken, () => openTokenDialog(room), 'link');
    this.card = el(
      'div',
      { class: 'card fork-prompt' },
      el('h2', {}, text.forkTitle),
      this.message,
      el('div', { class: 'actions' }, this.acceptButton, decline),
      el('p', { class: 'hint' }, `${text.howToControl} `, enterToken),
    );
    room.controlDenied.listen((pendingParams) => this.open(pendingParams));
    addEventListener('keydown', (event) => this.card.isConnected && this.onKeyDown(event));
    room.stateChanged.listen(() => room.description || this.close());
    let shownScene: string | undefined;
    room.descriptionChanged.listen(({ can_control, scene }) => {
      // `pendingParams` are valid only for the scene in which they were set.
      if (this.card.isConnected && (can_control || scene !== shownScene)) this.close();
      shownScene = scene;
    });
  }

  open(pendingParams: Params = {}): void {
    this.show({ ...this.pendingParams, ...pendingParams });
  }

  openScene(scene: string): void {
    if (scene === this.room.description?.scene) this.close();
    else this.show({}, scene);
  }

  private show(pendingParams: Params, scene?: string): void {
    this.pendingParams = pendingParams;
    this.scene = scene;
    this.message.textContent = scene ? text.sceneForkMessage : text.forkMessage;
    this.acceptButton.textContent = scene ? text.createRoom : text.createCopy;
    this.trigger = { control: document.activeElement as HTMLElement, hasMovedFocus: false };
    if (!this.card.isConnected) getElement('notices').append(this.card);
    this.changed.emit();
  }

  /** Redirects the next Tab to the card. Focusing it at once would interrupt arrow-key input on a slider. */
  private onKeyDown(event: KeyboardEvent): void {
    const { trigger } = this;
    if (document.querySelector('dialog')) return;
    if (event.key === 'Escape') this.close();
    else if (
      event.key === 'Tab' &&
      !event.shiftKey &&
      trigger &&
      trigger.control === event.target &&
      !trigger.hasMovedFocus
    ) {
      trigger.hasMovedFocus = true;
      event.preventDefault();
      this.acceptButton.focus();
    }
  }

  private close(): void {
    if (this.card.contains(document.activeElement)) this.trigger?.control.focus({ preventScroll: true });
    this.pendingParams = {};
    this.scene = undefined;
    this.card.remove();
    this.changed.emit();
  }

  private async createRoom(): Promise<void> {
    const { scene, pendingParams } = this;
    setEnabled(this.acceptButton, false);
    const copy = await this.room.tryCall('room.create', scene ? { scene } : { copy: true, params: pendingParams });
    setEnabled(this.acceptButton, true);
    if (!copy) return;
    const url = getPageUrl(copy.room);
    const view = !scene && readFragment('view');
    const noticeFields = scene ? ['scene'] : ['new', ...copy.lowered];
    url.hash = `token=${encodeURIComponent(copy.token)}&copy=${noticeFields}${view ? `&view=${view}` : ''}`;
    this.close();
    location.assign(url);
  }
}

/** In a newly created room, shows a notice that lists the parameters lowered to the guest limits. */
export function showForkNotice(room: Room, getLabel: (name: string) => string): void {
  const names = takeFragment('copy')?.split(',');
  if (!names) return;
  const lowered = Object.entries(room.description?.params ?? {}).filter(([name]) => names.includes(name));
  const notes = lowered.map(([name, value]) => text.lowered(getLabel(name), formatNumber(Number(value))));
  showToast([names[0] === 'scene' ? text.inOwnRoom : text.inCopy, ...notes].join(' '));
}
