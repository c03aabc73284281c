import uPlot from 'uplot';
import { formatAxisTime, formatCompact } from '../i18n/format.ts';
import { createBaseAxis, fitChart } from './chart_utils.ts';

export interface Series {
  label: string;
  color: string;
  /** Times, in microseconds, use the left axis; counts use the right axis. */
  axis: 'time' | 'count';
}

function getDecadeRange(_: uPlot, min: number | null, max: number | null): [number, number] {
  const low = Math.floor(Math.log10(min ?? 1));
  return [10 ** low, 10 ** Math.max(low + 1, Math.ceil(Math.log10(max ?? 1)))];
}

function createDecadeAxis(scale: Series['axis'], format: (value: number) => string): uPlot.Axis {
  const isLeft = scale === 'time';
  return {
    ...createBaseAxis(format, 10, isLeft),
    scale,
    side: isLeft ? 3 : 1,
    size: isLeft ? 46 : 36,
    gap: 4,
    ...(!isLeft && { stroke: '#d9d09c' }),
    splits: (_plot, _axis, min, max) => {
      const low = Math.round(Math.log10(min));
      return Array.from({ length: Math.round(Math.log10(max)) - low + 1 }, (_, i) => Number(`1e${low + i}`));
    },
  };
}

export class Plot {
  private readonly chart: uPlot;

  constructor(area: HTMLElement, series: Series[], signal: AbortSignal) {
    const logarithmic: uPlot.Scale = { distr: 3, range: getDecadeRange };
    const options: uPlot.Options = {
      width: area.clientWidth,
      height: area.clientHeight,
      padding: [8, 0, 8, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false }, time: logarithmic, count: logarithmic },
      axes: [{ show: false }, createDecadeAxis('time', formatAxisTime), createDecadeAxis('count', formatCompact)],
      series: [
        {},
        ...series.map(({ color, axis }) => ({ stroke: color, scale: axis, width: 1.5, points: { show: false } })),
      ],
    };
    this.chart = new uPlot(options, [[], ...series.map(() => [])], area);
    fitChart(this.chart, area, signal);
  }

  show(history: (number | null)[][]): void {
    this.chart.setData([history[0].map((_, i) => i), ...history]);
  }
}
