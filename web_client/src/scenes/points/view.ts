import { mountAnalysisButtons } from '../../features/analysis_buttons.ts';
import { text as common } from '../../i18n/messages.ts';
import { PointsDecoder } from '../../protocol/points_frame.ts';
import { mountPlanarView } from '../../render2d/planar_view.ts';
import { createTreeView } from '../../render2d/tree_view.ts';
import type { Scene } from '../../scene_api/scene.ts';
import { pointsText as text } from './messages.ts';
import { PointsPainter } from './painter.ts';
import { mountStatsPanel } from './stats_panel.ts';

export const points: Scene = {
  params: text.params,
  presets: { count: [260, 800, 10_000, 100_000, 2_000_000] },

  mount(host, { world }) {
    const planarView = mountPlanarView(host, { world, resetButton: { icon: 'tour', label: common.resumeTour } });
    mountAnalysisButtons(host, planarView);
    const decoder = new PointsDecoder();
    const painter = new PointsPainter(planarView.raster, planarView.camera);
    return createTreeView(host, planarView, {
      sceneId: 0,
      decode: (body) => decoder.decode(body),
      receive: mountStatsPanel(host),
      countSentHits: ({ layers }) => layers[2].count,
      paint: (frame) => painter.paint(frame),
    });
  },
};
