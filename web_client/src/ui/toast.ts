import { el, getElement } from './dom.ts';

const DURATION_MS = 9000;

const card = el('p', { class: 'card toast' });
let timer = 0;

export function dismissToast(): void {
  card.remove();
}

/** Shows `message` for DURATION_MS, replacing the previous one. */
export function showToast(message: string): void {
  card.textContent = message;
  if (!card.isConnected) getElement('notices').prepend(card);
  clearTimeout(timer);
  timer = setTimeout(dismissToast, DURATION_MS);
}
