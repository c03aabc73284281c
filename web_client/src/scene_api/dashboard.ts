import { text } from '../i18n/messages.ts';
import { el } from '../ui/dom.ts';
import { createHelpPanel, type HelpText } from '../ui/help_panel.ts';
import type { Series } from '../ui/plot.ts';
import { createPlotPanel } from '../ui/plot_panel.ts';
import type { StatsTable } from '../ui/stats_table.ts';
import { createTickRateBadge } from '../ui/tick_rate_badge.ts';
import type { SceneHost } from './scene.ts';

interface DashboardLayout<Name> {
  headline: HTMLElement[];
  figures: HTMLElement[];
  /** The statistics of the live plot, with their colours. */
  plotted: [name: Name, color: string][];
  help: HelpText;
}

/** Lays out a scene's statistics, live plot and help. Returns the function that updates them. */
export function mountDashboard<Stats extends Record<string, number | null> & { tick_rate: number }>(
  { slots, signal }: SceneHost,
  statsTable: StatsTable<Stats>,
  layout: DashboardLayout<keyof Stats & string>,
): (stats: Stats, paused: boolean) => void {
  const tickRateBadge = createTickRateBadge();
  const series = layout.plotted.map(
    ([name, color]): Series => ({
      label: statsTable.getLabel(name),
      color,
      axis: name.endsWith('_us') ? 'time' : 'count',
    }),
  );
  const plot = createPlotPanel(series, signal);
  slots.badges.append(tickRateBadge.element);
  slots.readout.append(el('div', { class: 'headline' }, ...layout.headline));
  slots.details.append(
    el('section', { class: 'figures', 'aria-label': text.statistics }, ...layout.figures),
    plot.element,
    createHelpPanel(layout.help),
  );
  return (stats, paused) => {
    statsTable.show(stats);
    tickRateBadge.show(paused, stats.tick_rate);
    plot.add(layout.plotted.map(([name]) => stats[name] ?? 0));
  };
}
