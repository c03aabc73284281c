import { text } from '../i18n/messages.ts';
import { el } from './dom.ts';

export interface HelpText {
  about: string;
  /** By the class of each swatch. */
  legend: Record<string, string>;
  tips: string[];
}

/** A scene's description, legend and tips. */
export function createHelpPanel({ about, legend, tips }: HelpText): HTMLElement {
  const keys = Object.entries(legend).map(([key, label]) => el('li', {}, el('i', { class: key }), label));
  return el(
    'section',
    { class: 'help' },
    el('h2', {}, text.aboutTitle),
    el('p', {}, about),
    el('ul', { class: 'legend' }, ...keys),
    el('h2', {}, text.tryTitle),
    el('ul', { class: 'tips' }, ...tips.map((tip) => el('li', {}, tip))),
  );
}
