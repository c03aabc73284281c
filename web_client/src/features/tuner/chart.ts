import uPlot from 'uplot';
import { formatAxisTime } from '../../i18n/format.ts';
import { createBaseAxis, fitChart } from '../../ui/chart_utils.ts';
import { el } from '../../ui/dom.ts';
import { tunerText as text } from './messages.ts';
import { type Candidate, limitsDepth } from './tune_request.ts';

const COLORS = { quadtree: '#8fd0ff', limited: '#d9a6f5', grid: '#ff8a3a', scan: '#9aabd0', selected: '#ffd54a' };
/** Totals above this multiple of the best are off the scale, so that the fastest candidates stay distinguishable. */
const MAX_TIME_RATIO = 10;

type Kind = Exclude<keyof typeof COLORS, 'selected'>;

const getKind = (candidate: Candidate): Kind => (limitsDepth(candidate) ? 'limited' : candidate.index);

/** Round numbers, about evenly spread on a logarithmic scale. */
function getTimeSplits(min: number, max: number): number[] {
  const steps = max / min > 2.5 ? [1, 1.5, 2, 3, 5, 7] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
  const decade = 10 ** Math.floor(Math.log10(min));
  return [1, 10, 100]
    .flatMap((factor) => steps.map((step) => step * factor * decade))
    .filter((split) => split >= min && split <= max);
}

function createAxis(splits: number[], format: (value: number) => string, size: number): uPlot.Axis {
  return { ...createBaseAxis(format, 11), size, gap: 6, splits: () => splits };
}

function createLegendEntry(kind: Kind, label: string): HTMLElement {
  const swatch = el('i', { class: kind });
  swatch.style.color = COLORS[kind];
  return el('li', {}, swatch, label);
}

/** Plots each kind's total time against capacity. Of the depth-limited trees, it shows the best of each capacity. */
export function createChart(candidates: Candidate[], signal: AbortSignal) {
  const capacities = [...new Set(candidates.flatMap(({ capacity }) => capacity ?? []))].sort((a, b) => a - b);
  const getTotals = (subset: Candidate[]) =>
    capacities.map(
      (capacity) => subset.find((candidate) => (candidate.capacity ?? capacity) === capacity)?.total_us ?? null,
    );
  const kinds = (['scan', 'limited', 'grid', 'quadtree'] as const).filter((kind) =>
    candidates.some((candidate) => getKind(candidate) === kind),
  );
  const lines = kinds.map((kind) => getTotals(candidates.filter((candidate) => getKind(candidate) === kind)));

  const best = candidates[0].total_us;
  const slowest = Math.max(
    1.5 * best,
    ...lines
      .flat()
      .map(Number)
      .filter((total) => total <= best * MAX_TIME_RATIO),
  );
  const [min, max] = [best / 1.15, slowest * 1.15];
  const [minCapacity, maxCapacity] = [capacities[0], capacities[capacities.length - 1]];
  const dots = (color: string, size: number) => ({ show: true, size, fill: color, stroke: color });
  const styles: Record<Kind, uPlot.Series> = {
    scan: { dash: [6, 6], points: { show: false } },
    limited: { paths: () => null, points: dots(COLORS.limited, 9) },
    grid: { points: dots(COLORS.grid, 5) },
    quadtree: { points: dots(COLORS.quadtree, 5) },
  };
  const ring = { show: true, size: 16, width: 2, stroke: COLORS.selected, fill: '#0000' };

  const area = el('div', { class: 'area', role: 'img', 'aria-label': text.plot });
  const chart = new uPlot(
    {
      width: 0,
      height: 0,
      padding: [8, 10, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, distr: 3, range: () => [minCapacity / 1.3, maxCapacity * 1.3] },
        y: { distr: 3, range: () => [min, max] },
      },
      axes: [
        createAxis(
          capacities.filter((capacity) => Math.log2(capacity) % 2 === 0),
          String,
          22,
        ),
        createAxis(getTimeSplits(min, max), formatAxisTime, 54),
      ],
      series: [
        {},
        ...kinds.map((kind) => ({ stroke: COLORS[kind], width: 1.5, spanGaps: true, ...styles[kind] })),
        { paths: () => null, points: ring },
      ],
    },
    [capacities, ...lines, getTotals([])],
    area,
  );
  fitChart(chart, area, signal);

  const legend = kinds.map((kind) => {
    const label = kind === 'limited' ? text.limitedTree : text.kinds[kind];
    const fastest = candidates.find((candidate) => getKind(candidate) === kind);
    return createLegendEntry(
      kind,
      fastest && fastest.total_us > max ? `${label} (${text.offScale(fastest.labels.total)})` : label,
    );
  });
  return {
    element: el('figure', {}, el('figcaption', {}, text.plot), area, el('ul', {}, ...legend.reverse())),
    highlight(selected: Candidate): void {
      chart.setData([capacities, ...lines, getTotals(selected.index === 'scan' ? [] : [selected])]);
    },
  };
}
