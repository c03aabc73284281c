import { text } from '../i18n/messages.ts';
import { createIconButton, el } from './dom.ts';

/** Shows a modal dialog, and removes its element on close. */
export function openDialog(className: string, title: string, ...content: Node[]): HTMLDialogElement {
  const close = createIconButton('close', text.close, () => dialog.close());
  const heading = el('div', { class: 'heading icons-only' }, el('h2', {}, title), close);
  const dialog = el('dialog', { class: className, 'aria-label': title }, el('div', {}, heading, ...content));
  dialog.onclose = () => dialog.remove();
  // The inner element covers the dialog, so only the backdrop has the dialog as its target.
  dialog.onpointerdown = (event) => {
    if (event.target === dialog) dialog.close();
  };
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
