import type { FrameSink } from '../../client/frame_stream.ts';
import { downloadFile } from '../../features/export/download.ts';
import { render3dText } from '../../render3d/messages.ts';
import { createRenderer3D, type Renderer3D } from '../../render3d/renderer.ts';
import { createOrbitTools } from '../../render3d/toolbar.ts';
import { mountLocalToggle } from '../../scene_api/local_toggle.ts';
import type { Scene, SceneHost } from '../../scene_api/scene.ts';
import { createIconButton, el, prefersReducedMotion } from '../../ui/dom.ts';
import { RocksFrame } from './decode.ts';
import { MeshLoader } from './mesh_loader.ts';
import { rocksText as text } from './messages.ts';
import { RocksRenderer } from './rocks_renderer.ts';
import { createStageBar } from './stage_bar.ts';
import { StageBlend } from './stage_blend.ts';
import { mountStatsPanel } from './stats_panel.ts';

function createRockTools({ room }: SceneHost): HTMLElement {
  const newRocks = createIconButton('dice', text.newRocks, () => {
    const [seed] = crypto.getRandomValues(new Uint32Array(1));
    if (room.canControl) room.setParams({ seed });
    else room.controlDenied.emit({ seed });
  });
  const download = createIconButton('download', text.download, () => downloadFile(room, 'rocks.glb'));
  return el('div', { class: 'tool-set rock-tools' }, newRocks, download);
}

/** Renders `frame` in 3D. Call `onFrame` after each decode. */
function mountRenderer(host: SceneHost, view3d: Renderer3D, frame: RocksFrame): { onFrame(): void; draw(): void } {
  const { slots, stream, canvasHost } = host;
  const reducesMotion = prefersReducedMotion();
  const renderer = new RocksRenderer(view3d);
  const blend = new StageBlend(reducesMotion);
  const loader = new MeshLoader(host, (meshes) => renderer.prepare(meshes));
  const bar = createStageBar((stage) => {
    blend.pin(stage, performance.now());
    stream.requestDraw();
  });
  slots.badges.prepend(...bar.elements);
  slots.badges.append(loader.element);
  slots.tools.append(createOrbitTools(view3d.orbit));
  mountLocalToggle(host, { name: 'wireframe', label: render3dText.wireframe }, (on) => {
    renderer.wireframe = on;
  });

  let seconds = 0;
  return {
    onFrame() {
      loader.requestVersion(frame.meshes);
      if (reducesMotion || frame.seconds === seconds) return;
      seconds = frame.seconds;
      view3d.markDirty();
    },
    draw() {
      loader.runSlice();
      renderer.draw(blend, blend.update(frame, performance.now()), seconds, canvasHost.height);
      bar.show(blend.stage);
      if (blend.easing) stream.requestDraw();
    },
  };
}

export const rocks: Scene = {
  params: text.params,
  wide: true,

  mount(host): FrameSink {
    const frame = new RocksFrame();
    const refreshStats = mountStatsPanel(host, frame);
    host.slots.tools.append(createRockTools(host));
    const view3d = createRenderer3D(host);
    const rendering = view3d && mountRenderer(host, view3d, frame);
    return {
      sceneId: 3,
      decode(body) {
        frame.read(body);
        refreshStats();
        rendering?.onFrame();
      },
      draw: () => rendering?.draw(),
    };
  },
};
