import { text } from '../i18n/messages.ts';
import { el } from './dom.ts';
import type { Plot, Series } from './plot.ts';

const SAMPLE_COUNT = 160;

/** A collapsible live plot. Samples are recorded from the start, but uPlot is fetched only when it opens. */
export function createPlotPanel(series: Series[], signal: AbortSignal) {
  const area = el('div', { class: 'plot' });
  const legend = series.map(({ label, color }) => {
    const swatch = el('i', { class: 'line' });
    swatch.style.background = color;
    return el('li', {}, swatch, label);
  });
  const element = el('details', {}, el('summary', {}, text.plot), area, el('ul', { class: 'legend' }, ...legend));
  const history = series.map(() => new Array<number | null>(SAMPLE_COUNT).fill(null));
  let plot: Plot | undefined;

  element.ontoggle = async () => {
    if (!element.open) return;
    try {
      const { Plot } = await import('./plot.ts');
      // A plot that is made after its scene has ended would never be freed.
      if (signal.aborted) return;
      plot ??= new Plot(area, series, signal);
      plot.show(history);
    } catch {
      area.textContent = text.plotFailed;
    }
  };

  return {
    element,
    add(values: number[]): void {
      for (const [i, samples] of history.entries()) {
        samples.shift();
        // The scales are logarithmic, so a zero is a gap.
        samples.push(values[i] || null);
      }
      if (element.open) plot?.show(history);
    },
  };
}
