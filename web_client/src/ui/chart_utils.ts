// What the page's uPlot charts share.
import type uPlot from 'uplot';

/** An axis that labels every one of its splits. */
export function createBaseAxis(format: (value: number) => string, fontPixels: number, hasGrid = true): uPlot.Axis {
  return {
    stroke: '#9aabd0',
    font: `${fontPixels}px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
    grid: { show: hasGrid, stroke: '#1f2c4d', width: 1 },
    filter: (_plot, splits) => splits,
    values: (_plot, splits) => splits.map(format),
  };
}

/** Keeps a chart as large as `area`, and frees it when `signal` aborts. */
export function fitChart(chart: uPlot, area: HTMLElement, signal: AbortSignal): void {
  const observer = new ResizeObserver(() => {
    if (area.clientWidth) chart.setSize({ width: area.clientWidth, height: area.clientHeight });
  });
  observer.observe(area);
  signal.addEventListener('abort', () => {
    observer.disconnect();
    chart.destroy();
  });
}
