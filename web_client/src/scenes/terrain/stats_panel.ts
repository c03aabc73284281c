import { formatApproximate, formatNumber } from '../../i18n/format.ts';
import { mountDashboard } from '../../scene_api/dashboard.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import { REFRESH_MS, StatsTable, showNumber } from '../../ui/stats_table.ts';
import { throttle } from '../../util/throttle.ts';
import { CULLINGS, type TerrainFrame, type TerrainStats } from './decode.ts';
import { terrainText as text } from './messages.ts';

function formatCullingSummary({ culling, stats }: TerrainFrame): string {
  if (culling === 'tree_only') return text.savesNothing;
  const culledPercent = formatNumber(100 * (1 - stats.cells_kept / stats.cells), 0);
  if (culling === 'scan') return text.scanSaves(culledPercent);
  return text.frustumSaves(culledPercent, formatApproximate(stats.cells / stats.nodes_tested));
}

/** A bar chart of each culling mode's time on the current heightmap. */
function createCostChart(statsTable: StatsTable<TerrainStats>) {
  // Unlike the other two, the frustum's time is known only from ticks in that mode.
  const frustumTime = el('b', { class: 'number' }, '–');
  const frustumValue = el('span', { class: 'value' }, frustumTime, el('small', {}, ' µs'));
  const frustumItem = el('div', { class: 'stat' }, el('span', { class: 'label' }, text.frustumCost), frustumValue);
  const items = [frustumItem, statsTable.createTimeItem('walk_us'), statsTable.createTimeItem('scan_us')];
  const bars = items.map(() => el('i', { class: 'tested' }));
  const rows = items.map((item, i) => el('div', { class: 'cost' }, item, el('div', { class: 'bar' }, bars[i])));
  let frustum = { heightsId: 0, micros: 0 };
  return {
    element: el('section', { class: 'costs' }, el('h2', {}, text.costsTitle), ...rows),
    show({ culling, heightsId, stats }: TerrainFrame): void {
      if (culling === 'frustum') frustum = { heightsId, micros: stats.cull_us };
      const isKnown = frustum.heightsId === heightsId;
      if (isKnown) showNumber(frustumTime, frustum.micros, frustum.micros < 100 ? 1 : 0);
      else frustumTime.textContent = '–';
      const times = [isKnown ? frustum.micros : 0, stats.walk_us, stats.scan_us];
      for (const [i, micros] of times.entries()) {
        bars[i].style.width = `${(100 * micros) / (Math.max(...times) || 1)}%`;
        rows[i].classList.toggle('in-use', CULLINGS[i] === culling);
      }
    },
  };
}

/** Mounts the statistics, and returns the function that updates them from `frame`. */
export function mountStatsPanel(host: SceneHost, frame: TerrainFrame): () => void {
  const statsTable = new StatsTable<TerrainStats>(text.stats);
  const cells = el('b', { class: 'number', 'data-stat': 'cells' });
  const kept = statsTable.createItem('cells_kept', el('span', { class: 'total' }, ' / ', cells));
  const percent = el('span', { class: 'percent' });
  kept.firstElementChild?.append(percent);
  const keptBar = el('i', { class: 'point' });
  const summary = el('p', { class: 'comparison' });
  const costs = createCostChart(statsTable);
  host.slots.details.append(costs.element);
  const show = mountDashboard(host, statsTable, {
    headline: [
      kept,
      el('div', { class: 'share' }, el('div', { class: 'bar' }, keptBar), summary),
      statsTable.createItem('nodes_tested'),
      statsTable.createItem('triangles'),
      statsTable.createTimeItem('cull_us'),
    ],
    figures: [statsTable.createItem('patches'), statsTable.createTimeItem('lod_us'), statsTable.createItem('tick')],
    plotted: [
      ['cull_us', '#45dcf0'],
      ['lod_us', '#d9a6f5'],
      ['triangles', '#fff3b0'],
    ],
    help: text.guide,
  });

  return throttle(REFRESH_MS, () => {
    const { stats, paused } = frame;
    show(stats, paused);
    showNumber(cells, stats.cells);
    const keptPercent = (100 * stats.cells_kept) / stats.cells;
    keptBar.style.width = `${keptPercent}%`;
    percent.textContent = ` ${Math.round(keptPercent)}%`;
    summary.textContent = formatCullingSummary(frame);
    costs.show(frame);
  });
}
