import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import type { SceneHost } from '../scene_api/scene.ts';
import { el } from '../ui/dom.ts';
import { Emitter } from '../util/emitter.ts';
import { render3dText as text } from './messages.ts';
import { OrbitController } from './orbit_controller.ts';

/** A WebGL renderer on the page's canvas, with a scene graph and an orbit camera. */
export class Renderer3D {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(40);
  readonly orbit: OrbitController;
  /** Emitted after a lost context is restored. three.js uploads its data again, but render targets must be redrawn. */
  readonly restored = new Emitter();
  private isDirty = true;
  private readonly host: SceneHost;
  readonly renderer: WebGLRenderer;

  constructor(host: SceneHost, renderer: WebGLRenderer) {
    this.host = host;
    this.renderer = renderer;
    const { canvasHost, slots, signal } = host;
    const { canvas } = canvasHost;
    canvas.setAttribute('aria-label', text.canvasHelp);
    this.orbit = new OrbitController(this.camera, canvasHost, signal);
    this.orbit.moved.listen(() => this.invalidate());
    canvasHost.resized.listen(() => this.invalidate());

    const lostBadge = el('p', { class: 'badge' });
    slots.badges.append(lostBadge);
    const onContextLost = () => {
      lostBadge.textContent = text.contextLost;
    };
    const onContextRestored = () => {
      lostBadge.textContent = '';
      renderer.shadowMap.needsUpdate = true;
      this.restored.emit();
      this.invalidate();
    };
    canvas.addEventListener('webglcontextlost', onContextLost, { signal });
    canvas.addEventListener('webglcontextrestored', onContextRestored, { signal });

    signal.addEventListener('abort', () => {
      renderer.dispose();
      // The canvas is discarded with the scene. Losing its context frees all buffers, textures and programs at once.
      if (!renderer.getContext().isContextLost()) renderer.forceContextLoss();
    });
  }

  /** Marks the view dirty and requests a draw. */
  invalidate(): void {
    this.isDirty = true;
    this.host.stream.requestDraw();
  }

  /** Marks the view dirty without requesting a draw, for `FrameSink.decode`, which a draw always follows. */
  markDirty(): void {
    this.isDirty = true;
  }

  /** For `FrameSink.draw`. Renders only if the view is dirty. */
  draw(camera = this.camera): void {
    const { renderer, host } = this;
    if (!this.isDirty) return;
    this.isDirty = false;
    this.orbit.updateDamping();
    const { canvas, width, height } = host.canvasHost;
    if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false);
    renderer.render(this.scene, camera);
  }
}

/** Without WebGL 2, shows `notice` and returns undefined. The canvas then still accepts a 2D context. */
export function createRenderer3D(host: SceneHost, notice = text.noWebGl): Renderer3D | undefined {
  const { canvasHost, stream, slots } = host;
  const sendSize = () => stream.set({ width: canvasHost.width, height: canvasHost.height });
  canvasHost.resized.listen(sendSize);
  sendSize();

  // At a pixel ratio of 2 or more, multisampling is not worth its cost.
  const context = canvasHost.canvas.getContext('webgl2', { alpha: false, antialias: canvasHost.pixelRatio < 2 });
  if (context) return new Renderer3D(host, new WebGLRenderer({ canvas: canvasHost.canvas, context }));
  slots.badges.append(el('p', { class: 'badge no-webgl', role: 'note' }, notice));
  return undefined;
}
