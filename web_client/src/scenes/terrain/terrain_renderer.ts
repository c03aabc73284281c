import {
  BufferGeometry,
  DataTexture,
  LinearMipmapLinearFilter,
  RedIntegerFormat,
  ShaderMaterial,
  UnsignedShortType,
  Vector3,
  WebGLRenderTarget,
} from 'three';
import type { Renderer3D } from '../../render3d/renderer.ts';
import type { CanvasHost } from '../../ui/canvas_host.ts';
import { CameraRig } from './camera_rig.ts';
import type { TerrainFrame } from './decode.ts';
import { SKY_FRAGMENT, SKY_VERTEX, WATER_FRAGMENT, WATER_VERTEX } from './environment_shaders.ts';
import { GROUND_FRAGMENT, GROUND_VERTEX, RELIEF_FRAGMENT, WALL_FRAGMENT, WALL_VERTEX } from './ground_shaders.ts';
import type { Heightmap } from './heightmap.ts';
import { markKept, PatchInstances } from './instances.ts';
import { createScreenTriangle, createShaderMesh, InstancedGrid, setGridGeometry } from './meshes.ts';
import { BASE, SCREEN_VERTEX } from './shader_chunks.ts';
import { createUniforms, KEPT_MASK_RESOLUTION } from './uniforms.ts';

const INITIAL_VIEW = {
  target: new Vector3(0.5, 0.02, 0.5),
  boundingPoints: [...[0, 1].flatMap((x) => [0, 1].map((z) => new Vector3(x, BASE, z))), new Vector3(0.5, 0.2, 0)],
  azimuth: 0.1,
  elevation: 0.72,
};

/** The water's animation wraps after this many ticks, before float32 precision becomes insufficient. */
const ANIMATION_PERIOD_TICKS = 60 * 3200;

/** The terrain in 3D, in units of its side: ground, walls, water and sky, one draw call each, and the frustum. */
export class TerrainRenderer {
  private readonly keptMask = new Uint8Array(KEPT_MASK_RESOLUTION ** 2);
  readonly uniforms = createUniforms(this.keptMask);
  private readonly patches = new PatchInstances();
  private readonly ground = new InstancedGrid(this.patches.ground, this.createMaterial(GROUND_VERTEX, GROUND_FRAGMENT));
  private readonly walls = new InstancedGrid(this.patches.walls, this.createMaterial(WALL_VERTEX, WALL_FRAGMENT));
  // Drawn front to back, so that the depth test rejects hidden fragments.
  private readonly water = createShaderMesh(
    setGridGeometry(new BufferGeometry(), 1, 1),
    this.createMaterial(WATER_VERTEX, WATER_FRAGMENT),
    1,
  );
  private readonly sky = createShaderMesh(createScreenTriangle(), this.createMaterial(SKY_VERTEX, SKY_FRAGMENT), 2);
  private readonly reliefPass = createShaderMesh(
    createScreenTriangle(),
    this.createMaterial(SCREEN_VERTEX, RELIEF_FRAGMENT),
  );
  private readonly relief = new WebGLRenderTarget(1, 1, {
    depthBuffer: false,
    generateMipmaps: true,
    minFilter: LinearMipmapLinearFilter,
    anisotropy: 4,
  });
  private readonly rig = new CameraRig(this.uniforms);
  private heightmap?: Heightmap;
  private readonly view3d: Renderer3D;
  private readonly canvasHost: CanvasHost;

  constructor(view3d: Renderer3D, canvasHost: CanvasHost) {
    this.view3d = view3d;
    this.canvasHost = canvasHost;
    this.uniforms.relief.value = this.relief.texture;
    view3d.scene.add(this.ground.mesh, this.walls.mesh, this.water, this.sky, this.rig.model);
    view3d.orbit.setTarget(INITIAL_VIEW);
    view3d.restored.listen(() => this.bakeRelief());
  }

  /** The id of `heightmap` must be `frame.heightsId`. */
  show(frame: TerrainFrame, heightmap: Heightmap, outside: boolean): void {
    const { uniforms, ground, walls, rig, canvasHost } = this;
    if (heightmap !== this.heightmap) this.setHeightmap(heightmap);
    if (frame.patchSide !== uniforms.patchSide.value) {
      uniforms.patchSide.value = frame.patchSide;
      ground.reshape(frame.patchSide, frame.patchSide);
      walls.reshape(frame.patchSide, 1);
    }
    this.patches.update(frame, heightmap.heights.stride, outside);
    ground.upload();
    walls.upload();
    if (outside) {
      markKept(frame, this.keptMask, KEPT_MASK_RESOLUTION);
      uniforms.kept.value.needsUpdate = true;
    }
    rig.update(frame, canvasHost.width / canvasHost.height);
    rig.model.visible = uniforms.outside.value = outside;
    uniforms.time.value = (frame.stats.tick % ANIMATION_PERIOD_TICKS) / 60;
    uniforms.pixelRatio.value = canvasHost.pixelRatio;
    this.view3d.markDirty();
  }

  draw(): void {
    if (this.heightmap) this.view3d.draw(this.uniforms.outside.value ? this.view3d.camera : this.rig.eye);
  }

  private createMaterial(vertexShader: string, fragmentShader: string): ShaderMaterial {
    return new ShaderMaterial({ vertexShader, fragmentShader, uniforms: this.uniforms });
  }

  private setHeightmap(heightmap: Heightmap): void {
    const { uniforms } = this;
    const { samples, resolution, scale, minHeight, maxHeight } = heightmap.heights;
    this.heightmap = heightmap;
    uniforms.heights.value?.dispose();
    uniforms.heights.value = new DataTexture(samples, resolution, resolution, RedIntegerFormat, UnsignedShortType);
    uniforms.heights.value.needsUpdate = true;
    uniforms.heightScale.value = scale;
    uniforms.lastSample.value = resolution - 1;
    uniforms.sea.value = heightmap.seaLevel;
    uniforms.lowest.value = Math.max(heightmap.seaLevel, minHeight);
    uniforms.highest.value = maxHeight;
    this.water.visible = heightmap.seaLevel > 0;
    this.relief.setSize(resolution, resolution);
    this.bakeRelief();
  }

  private bakeRelief(): void {
    if (!this.heightmap) return;
    const { renderer, camera } = this.view3d;
    renderer.setRenderTarget(this.relief);
    renderer.render(this.reliefPass, camera);
    renderer.setRenderTarget(null);
  }
}
