import { mountAnalysisButtons } from '../../features/analysis_buttons.ts';
import type { Description } from '../../protocol/types.ts';
import { mountPlanarView } from '../../render2d/planar_view.ts';
import { createTreeView } from '../../render2d/tree_view.ts';
import type { Scene } from '../../scene_api/scene.ts';
import { BoxesDecoder, countSentBoxHits } from './decode.ts';
import { boxesText as text } from './messages.ts';
import { BoxesPainter } from './painter.ts';
import { mountStatsPanel } from './stats_panel.ts';

/** 25 box widths, which stay distinguishable on a phone. */
const INITIAL_SPAN = 250;
/** Slightly more than a normal box, since a large one may be clipped to the frame's window. */
const LARGE_THRESHOLD = 12;

export const boxes: Scene = {
  params: text.params,
  presets: { count: [100, 1000, 10_000, 200_000, 1_000_000] },

  mount(host, description) {
    const resetButton = { icon: 'centre', label: text.centreQuery } as const;
    const planarView = mountPlanarView(host, {
      world: description.world,
      initCamera: (camera) => camera.showSpan(INITIAL_SPAN),
      resetButton,
    });
    mountAnalysisButtons(host, planarView);
    const decoder = new BoxesDecoder();
    const painter = new BoxesPainter(planarView.raster, planarView.camera, {
      largeThreshold: LARGE_THRESHOLD,
      minSize: 0,
    });
    const showStats = mountStatsPanel(host);
    const showParams = ({ params }: Description) => {
      painter.setLargeShare(Number(params.large_share));
      host.stream.requestDraw();
    };
    showParams(description);
    host.room.descriptionChanged.listen(showParams, host.signal);
    return createTreeView(host, planarView, {
      sceneId: 1,
      decode: (body) => decoder.decode(body),
      receive(frame) {
        // Not from the description, which may be some frames behind.
        planarView.camera.setSide(frame.side);
        showStats(frame);
      },
      countSentHits: countSentBoxHits,
      paintUnderLines: (frame) => painter.paintFills(frame),
      paint: (frame) => painter.paintOutlines(frame),
    });
  },
};
