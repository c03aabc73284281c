import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import { createHelpPanel } from '../../ui/help_panel.ts';
import { REFRESH_MS, StatsTable } from '../../ui/stats_table.ts';
import { createTickRateBadge } from '../../ui/tick_rate_badge.ts';
import { throttle } from '../../util/throttle.ts';
import type { RocksFrame } from './decode.ts';
import { rocksText as text } from './messages.ts';

/** Mounts the statistics, and returns the function that updates them from `frame`. */
export function mountStatsPanel({ slots }: SceneHost, frame: RocksFrame): () => void {
  const statsTable = new StatsTable<RocksFrame['stats']>(text.stats);
  const bake = statsTable.createItem('bake_ms', el('small', {}, ' ms'));
  const tickRateBadge = createTickRateBadge();
  slots.badges.append(tickRateBadge.element);
  slots.readout.append(
    el(
      'div',
      { class: 'headline' },
      statsTable.createItem('triangles'),
      statsTable.createItem('rocks'),
      bake,
      statsTable.createItem('tick'),
    ),
  );
  slots.details.append(createHelpPanel(text.guide));
  return throttle(REFRESH_MS, () => {
    statsTable.show(frame.stats);
    tickRateBadge.show(frame.paused, frame.stats.tick_rate);
  });
}
