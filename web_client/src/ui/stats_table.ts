import { el } from './dom.ts';

/** Numbers that change faster than this can't be read. */
export const REFRESH_MS = 125;

/** The element's text stays a plain number for scripts; the style sheet puts commas between its groups of digits. */
export function showNumber(element: HTMLElement, value: number, decimals = 0): void {
  const ungrouped = value.toFixed(decimals);
  if (element.textContent === ungrouped) return;
  const groups = decimals ? [ungrouped] : ungrouped.split(/(?=(?:\d{3})+$)/);
  element.replaceChildren(...groups.map((group) => el('span', {}, group)));
}

/** Labelled values, keyed by their names in `stats.get`. */
export class StatsTable<Stats extends Record<string, number | null>> {
  private readonly numbers = new Map<string, HTMLElement>();
  private readonly labels: Partial<Record<keyof Stats, string>>;

  constructor(labels: Partial<Record<keyof Stats, string>>) {
    this.labels = labels;
  }

  getLabel(name: keyof Stats & string): string {
    return this.labels[name] ?? name;
  }

  createItem(name: keyof Stats & string, ...suffix: Node[]): HTMLElement {
    const number = el('b', { class: 'number', 'data-stat': name });
    this.numbers.set(name, number);
    const label = el('span', { class: 'label' }, this.getLabel(name));
    return el('div', { class: `stat stat-${name}` }, label, ' ', el('span', { class: 'value' }, number, ...suffix));
  }

  /** An item in microseconds. */
  createTimeItem(name: keyof Stats & string): HTMLElement {
    return this.createItem(name, el('small', {}, ' µs'));
  }

  show(stats: Stats): void {
    for (const [name, element] of this.numbers) {
      const value = stats[name];
      if (value === null) element.textContent = '–';
      else showNumber(element, value, /_[mu]s$/.test(name) && value < 100 ? (value < 10 ? 2 : 1) : 0);
    }
  }
}
