import { text as common } from '../../i18n/messages.ts';
import { render3dText } from '../../render3d/messages.ts';
import { createRenderer3D, type Renderer3D } from '../../render3d/renderer.ts';
import { mountLocalToggle } from '../../scene_api/local_toggle.ts';
import type { Scene, SceneHost } from '../../scene_api/scene.ts';
import { CanvasHost } from '../../ui/canvas_host.ts';
import { createIconButton, el, setEnabled } from '../../ui/dom.ts';
import { CameraController } from './camera_controller.ts';
import { addMapInput } from './camera_input.ts';
import { TerrainFrame } from './decode.ts';
import { HeightmapLoader } from './heightmap_loader.ts';
import { mountHeightmapSourceControl } from './heightmap_source_control.ts';
import { MapPainter } from './map_painter.ts';
import { terrainText as text } from './messages.ts';
import { mountStatsPanel } from './stats_panel.ts';
import { TerrainRenderer } from './terrain_renderer.ts';
import { ViewModeSelector } from './view_mode.ts';

function mountInset({ canvasHost, signal }: SceneHost): CanvasHost {
  const canvas = el('canvas', { id: 'map', tabindex: 0, role: 'application' });
  canvasHost.canvas.after(canvas);
  signal.addEventListener('abort', () => canvas.remove());
  return new CanvasHost(canvas, signal);
}

function mountRenderer(host: SceneHost, view3d: Renderer3D): TerrainRenderer {
  const renderer = new TerrainRenderer(view3d, host.canvasHost);
  const { wireframe, tinted } = renderer.uniforms;
  const createSetter = (uniform: { value: boolean }) => (on: boolean) => {
    uniform.value = on;
    view3d.invalidate();
  };
  mountLocalToggle(host, { name: 'level_tint', label: text.levelTint }, createSetter(tinted));
  mountLocalToggle(host, { name: 'terrain_wireframe', label: render3dText.wireframe }, createSetter(wireframe));
  return renderer;
}

export const terrain: Scene = {
  params: text.params,
  wide: true,

  mount(host) {
    const { room, stream, canvasHost, slots } = host;
    const frame = new TerrainFrame();
    const cameraController = new CameraController(room);
    const loader = new HeightmapLoader(host);
    const showStats = mountStatsPanel(host, frame);
    const view3d = createRenderer3D(host, text.noWebGl);
    const renderer = view3d && mountRenderer(host, view3d);
    const viewMode = view3d && new ViewModeSelector(view3d, cameraController);
    const map = new MapPainter(view3d ? mountInset(host) : canvasHost);
    map.canvasHost.canvas.setAttribute('aria-label', `${text.mapHelp} ${text.keysHelp}`);
    addMapInput(map, cameraController);
    mountHeightmapSourceControl(host);

    const tour = createIconButton('tour', common.resumeTour, () => cameraController.resumeTour());
    setEnabled(tour, false);
    slots.tools.append(el('div', { class: 'tool-set' }, viewMode?.selector ?? '', tour), viewMode?.zoomTools ?? '');

    let hasFrame = false;
    let stale = false;
    const redraw = () => {
      stale = true;
      stream.requestDraw();
    };
    canvasHost.resized.listen(redraw);
    map.canvasHost.resized.listen(redraw);
    viewMode?.changed.listen(redraw);

    return {
      sceneId: 2,
      decode(body) {
        // A frame that fails to decode has overwritten the last one.
        hasFrame = false;
        frame.read(body);
        hasFrame = stale = true;
        setEnabled(tour, !frame.touring);
        showStats();
      },
      draw() {
        // While a new heightmap loads, the previous image stays.
        const heightmap = hasFrame && stale ? loader.get(frame.heightsId) : undefined;
        if (heightmap) {
          stale = false;
          cameraController.update(frame, heightmap);
          renderer?.show(frame, heightmap, viewMode?.outside === true);
          map.paint(frame, heightmap);
        }
        renderer?.draw();
      },
    };
  },
};
