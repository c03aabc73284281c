import type { SceneHost } from '../../scene_api/scene.ts';
import { el } from '../../ui/dom.ts';
import { boxesText } from '../boxes/messages.ts';
import { mountStatsPanel as mountBoxes } from '../boxes/stats_panel.ts';
import { pointsText } from '../points/messages.ts';
import { mountStatsPanel as mountPoints } from '../points/stats_panel.ts';
import type { DataFrame } from './decode.ts';
import { dataText as text } from './messages.ts';

/** Mounts the statistics of the points or the boxes scene, by each frame's content. */
export function mountStatsPanel(host: SceneHost): (frame: DataFrame) => void {
  const { readout, details } = host.slots;
  const badges = el('div', { class: 'contents' });
  host.slots.badges.append(badges);
  let builtKey = '';
  let lifetime = new AbortController();
  let show: (frame: DataFrame) => void;
  host.signal.addEventListener('abort', () => lifetime.abort());

  const build = (hasBoxes: boolean, geographic: boolean): typeof show => {
    lifetime.abort();
    lifetime = new AbortController();
    for (const slot of [readout, details, badges]) slot.replaceChildren();
    const childHost = { ...host, slots: { ...host.slots, badges }, signal: lifetime.signal };
    const about = geographic ? `${text.about} ${text.aboutGlobe}` : text.about;
    const help = { about, tips: text.tips, legend: (hasBoxes ? boxesText : pointsText).guide.legend };
    if (!hasBoxes) return mountPoints(childHost, help);
    const showBoxes = mountBoxes(childHost, help);
    return (frame) => 'boxLayers' in frame && showBoxes(frame);
  };

  return (frame) => {
    const kind = ['boxLayers' in frame, frame.geographic] as const;
    if (String(kind) !== builtKey) show = build(...kind);
    builtKey = String(kind);
    show(frame);
  };
}
