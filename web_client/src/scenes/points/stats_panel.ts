import { formatNumber } from '../../i18n/format.ts';
import type { PointsFrame, PointsStats } from '../../protocol/points_frame.ts';
import { mountDashboard } from '../../scene_api/dashboard.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import type { HelpText } from '../../ui/help_panel.ts';
import { REFRESH_MS, StatsTable, showNumber } from '../../ui/stats_table.ts';
import { throttle } from '../../util/throttle.ts';
import { pointsText as text } from './messages.ts';

/** Mounts the statistics, and returns the function that updates them from a frame. */
export function mountStatsPanel(host: SceneHost, helpText: HelpText = text.guide): (frame: PointsFrame) => void {
  const statsTable = new StatsTable<PointsStats>(text.stats);
  const total = el('span', { class: 'number' });
  const bars = { checked: el('i', { class: 'checked' }), found: el('i', { class: 'found' }) };
  const comparison = el('p', { class: 'comparison' });
  const show = mountDashboard(host, statsTable, {
    headline: [
      statsTable.createItem('checked', el('span', { class: 'total' }, ' / ', total)),
      el('div', { class: 'share' }, el('div', { class: 'bar' }, bars.checked, bars.found), comparison),
      statsTable.createItem('found'),
      statsTable.createItem('count'),
      statsTable.createItem('leaves'),
    ],
    figures: [
      statsTable.createTimeItem('build_us'),
      statsTable.createTimeItem('query_us'),
      statsTable.createItem('opened'),
      statsTable.createItem('nodes'),
      statsTable.createItem('depth'),
      statsTable.createItem('tick'),
    ],
    plotted: [
      ['build_us', '#45dcf0'],
      ['query_us', '#ff8a3a'],
      ['checked', '#fff3b0'],
    ],
    help: helpText,
  });

  let latest: PointsFrame;
  const refresh = throttle(REFRESH_MS, () => {
    const { stats, query, paused } = latest;
    const percent = (part: number) => (100 * part) / (stats.count || 1);
    show(stats, paused);
    showNumber(total, stats.count);
    bars.checked.style.width = `${percent(stats.checked)}%`;
    bars.found.style.width = `${percent(stats.found)}%`;
    // Rounded down, so that it never claims 100 % while a point was checked.
    const skipped = Math.floor(10 * percent(stats.count - stats.checked)) / 10;
    comparison.textContent = query ? text.skipped(formatNumber(skipped, 1)) : text.noQuery;
  });
  return (frame) => {
    latest = frame;
    refresh();
  };
}
