import { text } from '../i18n/messages.ts';
import { createButton } from './dom.ts';

/** Copies an input's value or an element's text. If that fails, it is left selected. */
async function copyText(source: HTMLElement): Promise<boolean> {
  const isInput = source instanceof HTMLInputElement;
  try {
    await navigator.clipboard.writeText(isInput ? source.value : (source.textContent ?? ''));
    return true;
  } catch {
    // Plain http from another computer has no clipboard API.
    if (isInput) source.select();
    else getSelection()?.selectAllChildren(source);
    return document.execCommand('copy');
  }
}

export function createCopyButton(source: HTMLElement, className?: string): HTMLButtonElement {
  const copy = async () => {
    if (await copyText(source)) element.textContent = text.copied;
  };
  const element = createButton(text.copy, copy, className);
  return element;
}
