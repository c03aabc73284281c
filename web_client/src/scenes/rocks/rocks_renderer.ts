import { Color, DirectionalLight, Fog, HemisphereLight, SpotLight, Vector3 } from 'three';
import { getCirclePoints } from '../../render3d/orbit_controller.ts';
import type { Renderer3D } from '../../render3d/renderer.ts';
import { DetailTexture } from './detail_texture.ts';
import { createForest } from './forest.ts';
import { FOREST_FLOOR, PLINTH_RADIUS } from './geometry_utils.ts';
import { LightEffects } from './light_effects.ts';
import type { Commit, IncrementalTask, Meshes } from './mesh_reader.ts';
import { createPlinth } from './plinth.ts';
import { RockGroup } from './rock_group.ts';
import type { StageBlend } from './stage_blend.ts';
import { Vegetation } from './vegetation.ts';

const FOG_COLOR = 0x173a44;
const TO_KEY_LIGHT = new Vector3(-0.68, 0.66, 0.32).normalize();

/** A warm spot light that casts the shadows. */
function createKeyLight(): SpotLight {
  const distance = 16;
  const light = new SpotLight(0xffdcaa, 5.4, 0, Math.atan(5.2 / distance), 0.9, 0);
  light.position.copy(TO_KEY_LIGHT).multiplyScalar(distance);
  light.castShadow = true;
  const { shadow } = light;
  shadow.mapSize.setScalar(1024);
  shadow.camera.near = distance - 7;
  shadow.camera.far = distance + 9;
  shadow.radius = 3.5;
  shadow.normalBias = 0.02;
  return light;
}

/** Renders the rocks, the plinth and the surrounding scenery. */
export class RocksRenderer {
  private readonly fog = new Fog(FOG_COLOR);
  private readonly rockGroup: RockGroup;
  private readonly vegetation = new Vegetation();
  private readonly lightEffects = new LightEffects(TO_KEY_LIGHT);
  private hasNewRocks = false;
  private readonly view3d: Renderer3D;

  constructor(view3d: Renderer3D) {
    this.view3d = view3d;
    const { scene, renderer, camera, orbit } = view3d;
    renderer.shadowMap.enabled = renderer.shadowMap.needsUpdate = true;
    renderer.shadowMap.autoUpdate = false;
    scene.fog = this.fog;
    scene.background = new Color(FOG_COLOR);

    const detailTexture = new DetailTexture();
    this.rockGroup = new RockGroup(detailTexture);
    const moonlight = new DirectionalLight(0x8cc4ff, 0.9);
    moonlight.position.set(0.7, 0.45, -0.6);
    scene.add(createKeyLight(), moonlight, new HemisphereLight(0xa4c8e8, 0x46542e, 0.8));
    scene.add(createPlinth(detailTexture), createForest(), this.rockGroup, this.vegetation, this.lightEffects);

    camera.fov = 36;
    // The lower circle reserves space for the stage bar.
    const boundingPoints = [
      ...getCirclePoints(PLINTH_RADIUS + 0.1, 0),
      ...getCirclePoints(PLINTH_RADIUS, FOREST_FLOOR - 0.4),
    ];
    orbit.setTarget({ target: new Vector3(0, 0.15, 0), boundingPoints, azimuth: 0, elevation: 0.44 });
  }

  set wireframe(isEnabled: boolean) {
    this.rockGroup.wireframe = isEnabled;
    this.view3d.invalidate();
  }

  /** The current rocks stay visible until the returned commit runs. */
  *prepare(meshes: Meshes): IncrementalTask<Commit> {
    const commits = [yield* this.rockGroup.prepare(meshes), yield* this.vegetation.prepare(meshes)];
    return () => {
      for (const commit of commits) commit();
      this.hasNewRocks = true;
    };
  }

  draw(blend: StageBlend, hasMorphed: boolean, seconds: number, canvasHeight: number): void {
    const { view3d, fog } = this;
    if (hasMorphed || this.hasNewRocks) {
      this.hasNewRocks = false;
      this.rockGroup.blend(blend);
      view3d.renderer.shadowMap.needsUpdate = true;
      view3d.markDirty();
    }
    // The fog starts at the plinth, at any camera distance.
    const distance = view3d.camera.position.length();
    fog.near = distance - 1;
    fog.far = distance + 12;
    this.lightEffects.update(seconds, canvasHeight);
    view3d.draw();
  }
}
