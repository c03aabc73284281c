import { createIcon, type IconName } from './icons.ts';

type Attributes = Record<string, string | number | undefined>;

/** Strings become text nodes, so nothing from the server is ever read as markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

export function getElement(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

export function createButton(label: string, onClick: () => void, className?: string): HTMLButtonElement {
  const element = el('button', { type: 'button', class: className }, el('span', {}, label));
  element.onclick = () => element.getAttribute('aria-disabled') === 'true' || onClick();
  return element;
}

/** Uses `aria-disabled`, since `disabled` would remove the keyboard focus from a button that was just pressed. */
export function setEnabled(element: HTMLButtonElement, enabled: boolean): void {
  element.setAttribute('aria-disabled', String(!enabled));
}

/** Where space is short, the style sheet shows the icon alone. */
export function createIconButton(name: IconName, label: string, onClick: () => void): HTMLButtonElement {
  const element = createButton(label, onClick);
  element.title = label;
  element.prepend(createIcon(name));
  return element;
}

export function setButtonLabel(element: HTMLButtonElement, label: string, name?: IconName): void {
  if (element.title === label) return;
  element.title = label;
  element.lastElementChild?.replaceChildren(label);
  if (name) element.querySelector('svg')?.replaceWith(createIcon(name));
}

/** Wraps the parts between backticks in `code` elements. */
export const renderInlineCode = (text: string) =>
  text.split('`').map((part, i) => (i % 2 ? el('code', {}, part) : part));

/** Key presses with these modifiers are left to the browser. */
export const hasShortcutKey = ({ ctrlKey, metaKey, altKey }: KeyboardEvent) => ctrlKey || metaKey || altKey;

export const prefersReducedMotion = () => matchMedia('(prefers-reduced-motion: reduce)').matches;
