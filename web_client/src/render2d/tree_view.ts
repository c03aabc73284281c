import type { FrameSink } from '../client/frame_stream.ts';
import { text } from '../i18n/messages.ts';
import { FrameReader } from '../protocol/frame_reader.ts';
import { readHeader } from '../protocol/header.ts';
import type { PointsFrame } from '../protocol/points_frame.ts';
import { mountLocalToggle } from '../scene_api/local_toggle.ts';
import type { SceneHost } from '../scene_api/scene.ts';
import type { PlanarView } from './planar_view.ts';
import { drawQueryOutline } from './query_outline.ts';
import { TreePainter } from './tree_painter.ts';

/** The scene-specific part of a tree view. */
export interface ItemLayer<Frame> {
  sceneId: number;
  decode(body: FrameReader): Frame;
  /** Runs once for each frame, before it is painted. */
  receive(frame: Frame): void;
  /** The number of query hits that the frame contains. */
  countSentHits(frame: Frame): number;
  paintUnderLines?(frame: Frame): void;
  paint(frame: Frame): void;
}

/** Draws the tree, the items and the query for the camera as it is now, which may have moved since the frame was sent. */
export function createTreeView<Frame extends PointsFrame>(
  host: SceneHost,
  planarView: PlanarView,
  items: ItemLayer<Frame>,
): FrameSink {
  const { canvasHost } = host;
  const { camera, editor, frameState, raster } = planarView;
  const context = canvasHost.canvas.getContext('2d', { alpha: false }) as CanvasRenderingContext2D;
  const tree = new TreePainter(raster, camera);
  let showsLines = true;
  mountLocalToggle(host, { name: 'cell-lines', label: text.cellLines, defaultValue: true }, (on) => {
    showsLines = on;
    host.stream.requestDraw();
  });
  let frame: Frame | undefined;
  let pendingBody: FrameReader | undefined;

  const decode = (body: FrameReader) => {
    // A frame that fails to decode has overwritten the last one.
    pendingBody = frameState.frame = frame = undefined;
    frameState.frame = frame = items.decode(body);
    editor.receive(frame.query, frame.stats.found, frame.stats.count);
    items.receive(frame);
    frameState.received.emit();
  };
  frameState.showMessage = (message) => {
    const body = new FrameReader(message);
    if (readHeader(body).scene === items.sceneId) decode(body);
    host.stream.requestDraw();
  };

  return {
    sceneId: items.sceneId,
    decode(body) {
      pendingBody = body;
    },
    draw() {
      if (pendingBody && !frameState.frozen) decode(pendingBody);
      canvasHost.applySize();
      raster.resize(canvasHost.width, canvasHost.height);
      if (frame) {
        tree.paintBackground(frame, items.countSentHits(frame), showsLines);
        items.paintUnderLines?.(frame);
        if (showsLines) tree.paintLines(frame);
        items.paint(frame);
      } else tree.paintEmptyWorld();
      context.putImageData(raster.image, 0, 0);
      for (const overlay of frameState.overlays) overlay(context);
      if (editor.query) drawQueryOutline(context, camera, editor.query);
    },
  };
}
