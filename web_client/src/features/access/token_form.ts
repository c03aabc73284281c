import type { Room } from '../../client/room.ts';
import { readFragment } from '../../client/url.ts';
import { text } from '../../i18n/messages.ts';
import { openDialog } from '../../ui/dialog.ts';
import { el } from '../../ui/dom.ts';

/** Accepts a token, or a URL that contains one. */
export function createTokenForm(room: Room, signal: AbortSignal, placeholder?: string): HTMLFormElement {
  const input = el('input', { type: 'password', required: '', autocomplete: 'off', placeholder });
  const errorMessage = el('p', { class: 'error', role: 'alert' });
  const submit = el('button', { class: 'primary' }, text.unlock);
  const form = el('form', { class: 'token-form' }, el('label', {}, text.token, input), submit, errorMessage);
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = input.value.trim();
    errorMessage.textContent = '';
    room.useToken(readFragment('token', typed) ?? typed);
  };
  room.tokenValidated.listen((accessLevel) => {
    errorMessage.textContent = { none: text.wrongToken, watch: text.watchToken, control: '' }[accessLevel];
    if (accessLevel !== 'none') input.value = '';
  }, signal);
  return form;
}

export function openTokenDialog(room: Room): void {
  const lifetime = new AbortController();
  const dialog = openDialog(
    '',
    text.enterToken,
    el('p', {}, text.howToControl),
    createTokenForm(room, lifetime.signal),
  );
  dialog.querySelector('input')?.focus();
  dialog.addEventListener('close', () => lifetime.abort());
  room.descriptionChanged.listen(({ can_control }) => can_control && dialog.close(), lifetime.signal);
}
