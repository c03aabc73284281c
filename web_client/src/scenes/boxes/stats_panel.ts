import { formatApproximate, formatCompact, formatNumber } from '../../i18n/format.ts';
import { mountDashboard } from '../../scene_api/dashboard.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import type { HelpText } from '../../ui/help_panel.ts';
import { REFRESH_MS, StatsTable } from '../../ui/stats_table.ts';
import { throttle } from '../../util/throttle.ts';
import type { BoxesFrame, BoxesStats } from './decode.ts';
import { boxesText as text } from './messages.ts';

function formatComparison({ pairs, pair_tests }: BoxesStats, scanTests: number): string {
  const scanTestsText = formatNumber(scanTests);
  const speedup = scanTests / pair_tests;
  // A search that exceeded its budget has no speedup.
  if (pairs === null || !pair_tests || speedup < 2) return text.scanNeeds(scanTestsText);
  return text.scanNeedsTimes(scanTestsText, formatApproximate(speedup));
}

/** Mounts the statistics, and returns the function that updates them from a frame. */
export function mountStatsPanel(host: SceneHost, helpText: HelpText = text.guide): (frame: BoxesFrame) => void {
  const statsTable = new StatsTable<BoxesStats>(text.stats);
  const total = el('span', { class: 'total' });
  const testedBar = el('i', { class: 'tested' });
  const comparison = el('p', { class: 'comparison' });
  const overBudget = el('p', { class: 'badge' });
  const show = mountDashboard(host, statsTable, {
    headline: [
      statsTable.createItem('pair_tests', total),
      el('div', { class: 'share' }, el('div', { class: 'bar' }, testedBar), comparison),
      statsTable.createItem('pairs'),
      statsTable.createItem('count'),
      statsTable.createItem('found'),
    ],
    figures: [
      ...(['relocated', 'splits', 'merges'] as const).map((name) => statsTable.createItem(name)),
      ...(['build_us', 'pairs_us', 'query_us'] as const).map((name) => statsTable.createTimeItem(name)),
      ...(['checked', 'opened', 'leaves', 'nodes', 'depth', 'tick'] as const).map((name) =>
        statsTable.createItem(name),
      ),
    ],
    plotted: [
      ['build_us', '#45dcf0'],
      ['pairs_us', '#d9a6f5'],
      ['relocated', '#fff3b0'],
    ],
    help: helpText,
  });
  host.slots.badges.append(overBudget);

  let latest: BoxesFrame;
  const refresh = throttle(REFRESH_MS, () => {
    const { stats, paused } = latest;
    const scanTests = (stats.count * Math.max(0, stats.count - 1)) / 2;
    show(stats, paused);
    total.textContent = ` / ${formatCompact(scanTests)}`;
    testedBar.style.width = `${(100 * stats.pair_tests) / (scanTests || 1)}%`;
    comparison.textContent = formatComparison(stats, scanTests);
    overBudget.textContent = stats.pairs === null ? text.overBudget : '';
  });
  return (frame) => {
    latest = frame;
    refresh();
  };
}
