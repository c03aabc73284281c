import { mountAnalysisButtons } from '../../features/analysis_buttons.ts';
import type { Description } from '../../protocol/types.ts';
import { mountPlanarView, type PlanarView } from '../../render2d/planar_view.ts';
import { treeText } from '../../render2d/tree_messages.ts';
import { createTreeView } from '../../render2d/tree_view.ts';
import type { Scene, SceneHost } from '../../scene_api/scene.ts';
import { el, getElement } from '../../ui/dom.ts';
import { countSentBoxHits } from '../boxes/decode.ts';
import { BoxesPainter } from '../boxes/painter.ts';
import { PointsPainter } from '../points/painter.ts';
import { CameraFit } from './camera_fit.ts';
import { createEmptyState, createSourcePanel } from './dataset_panel.ts';
import { DataDecoder, type DataFrame } from './decode.ts';
import { flipY } from './flip_y.ts';
import { Graticule } from './graticule.ts';
import { mountItemPicking } from './item_picking.ts';
import { dataText as text } from './messages.ts';
import { mountStatsPanel } from './stats_panel.ts';
import { Timeline } from './timeline.ts';

/** The index of `touched` in a row of `Cells.leaves`. */
const TOUCHED_FIELD = 3;
/** A box wider than this fraction of the view gets a lower opacity, so that it does not hide the others. */
const LARGE_FRACTION = 0.3;

/** Mounts the source panel, the timeline and the empty state, and updates them from each description. */
function mountDatasetControls({ room, signal }: SceneHost, initialDescription: Description): Timeline {
  const timeline = new Timeline(room, signal);
  const source = el('div', { class: 'source' });
  const emptyState = createEmptyState();
  const oneCell = el('p', { class: 'hint' }, text.oneCell);
  let shownKey = '';
  const update = ({ data, paused, params }: Description) => {
    if (!data) return;
    // The report appears within one edition when a watcher gains control.
    const key = `${data.edition} ${data.report !== null}`;
    if (key !== shownKey) source.replaceChildren(...createSourcePanel(room, data), oneCell);
    shownKey = key;
    timeline.setRange(data.time);
    emptyState.hidden = data.source !== 'none';
    source.hidden = !emptyState.hidden;
    oneCell.hidden = data.count < 2 || data.count > Number(params.capacity);
    source.classList.toggle('no-time', !data.time);
    source.classList.toggle('running', !paused);
  };
  update(initialDescription);
  room.descriptionChanged.listen(update, signal);
  getElement('actions').after(source);
  getElement('world').after(emptyState, timeline.element);
  signal.addEventListener('abort', () => {
    for (const element of [source, emptyState, timeline.element]) element.remove();
  });
  return timeline;
}

/** Refits the view when the dataset is replaced. Its description and its first frame arrive in either order. */
function refitForNewData(
  { room, stream, signal }: SceneHost,
  planarView: PlanarView,
  cameraFit: CameraFit,
  initialDescription: Description,
): void {
  let fittedEdition = initialDescription.data?.edition;
  const refit = () => {
    const { description } = room;
    if (!description?.data || description.data.edition === fittedEdition) return;
    stream.stepFrozen();
    if (!cameraFit.hasWorld(description.world, description.geographic)) return;
    fittedEdition = description.data.edition;
    stream.set({ query: null });
    cameraFit.fit(planarView.camera, description);
  };
  room.descriptionChanged.listen(refit, signal);
  planarView.frameState.received.listen(refit);
}

export const data: Scene = {
  params: { ...treeText.params, capacity: text.capacity },

  mount(host, description) {
    const cameraFit = new CameraFit();
    const planarView = mountPlanarView(host, {
      world: [0, 0, 1, 1],
      initCamera: (camera) => cameraFit.fit(camera, description),
      resetButton: { icon: 'centre', label: text.resetQuery },
    });
    mountAnalysisButtons(host, planarView);
    const { camera, editor, frameState, raster } = planarView;
    const decoder = new DataDecoder();
    const points = new PointsPainter(raster, camera);
    const boxes = new BoxesPainter(raster, camera, { largeThreshold: LARGE_FRACTION, minSize: 4 });
    const showStats = mountStatsPanel(host);
    const timeline = mountDatasetControls(host, host.room.description ?? description);
    refitForNewData(host, planarView, cameraFit, description);
    frameState.overlays.add((context) => {
      new Graticule(context, camera, cameraFit.projection).draw(editor.query);
    });
    mountItemPicking(host, planarView, cameraFit);

    return createTreeView<DataFrame>(host, planarView, {
      sceneId: 4,
      decode: (body) => flipY(decoder.decode(body)),
      receive(frame) {
        cameraFit.setWorld(camera, frame.world, frame.geographic);
        if ('boxLayers' in frame) boxes.sizes.largeThreshold = LARGE_FRACTION / camera.zoom;
        // A root that is the only leaf is always opened, and its highlight would tint the whole view.
        if (frame.stats.nodes === 1) frame.cells.leaves.values[TOUCHED_FIELD] = 0;
        if (frame.time !== null) timeline.show(frame.time, frame.paused);
        showStats(frame);
      },
      countSentHits: (frame) => ('boxLayers' in frame ? countSentBoxHits(frame) : frame.layers[2].count),
      paintUnderLines: (frame) => 'boxLayers' in frame && boxes.paintFills(frame),
      paint: (frame) => ('boxLayers' in frame ? boxes.paintOutlines(frame) : points.paint(frame)),
    });
  },
};
