import { text } from '../i18n/messages.ts';
import type { Box } from '../protocol/types.ts';
import type { SceneHost } from '../scene_api/scene.ts';
import { Camera } from './camera.ts';
import { FrameState } from './frame_state.ts';
import { listenToKeys } from './key_input.ts';
import { listenToPointers } from './pointer_input.ts';
import { QueryEditor } from './query_editor.ts';
import { Raster } from './raster.ts';
import { createQueryTools, createZoomTools, type ResetButton } from './toolbar.ts';
import { syncViewWithUrl } from './view_url_state.ts';

export interface PlanarViewOptions {
  world: Box;
  /** Initializes the camera before the first draw. By default it shows the whole world. */
  initCamera?(camera: Camera): void;
  resetButton: ResetButton;
}

export interface PlanarView {
  camera: Camera;
  editor: QueryEditor;
  frameState: FrameState;
  raster: Raster;
}

/** Sets up the camera, the query editor, their input and their toolbars for a 2D scene. */
export function mountPlanarView(host: SceneHost, options: PlanarViewOptions): PlanarView {
  const { room, stream, canvasHost, slots, signal } = host;
  const camera = new Camera(canvasHost, options.world);
  options.initCamera?.(camera);
  const editor = new QueryEditor(room, stream, camera, signal);
  syncViewWithUrl(camera, signal);
  listenToPointers(camera, editor);
  listenToKeys(camera, editor);
  canvasHost.canvas.setAttribute('aria-label', text.canvasHelp);
  slots.tools.append(createQueryTools(room, editor, options.resetButton), createZoomTools(camera));

  const sendViewport = () => {
    const view = camera.zoom > 1 ? camera.projection.toRoomView(camera.visible) : null;
    stream.set({ width: canvasHost.width, height: canvasHost.height, view });
    stream.requestDraw();
  };
  camera.moved.listen(sendViewport);
  canvasHost.resized.listen(sendViewport);
  editor.changed.listen(() => stream.requestDraw());
  sendViewport();
  return { camera, editor, frameState: new FrameState(), raster: new Raster() };
}
