import {
  DoubleSide,
  Group,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  PerspectiveCamera,
  ShaderMaterial,
  SphereGeometry,
  Vector3,
} from 'three';
import type { TerrainFrame } from './decode.ts';
import { FRUSTUM_FRAGMENT, FRUSTUM_VERTEX } from './environment_shaders.ts';
import { createGeometry } from './meshes.ts';
import type { Uniforms } from './uniforms.ts';

/** The depth at which the drawn frustum has faded out, in units of the terrain's side. */
const DRAWN_DEPTH = 0.75;
/** The far plane, beyond which the haze is opaque. */
const HORIZON = 12;

const APEX = [0, 0, 0];
const CORNERS = [
  [-1, -1, -1],
  [1, -1, -1],
  [1, 1, -1],
  [-1, 1, -1],
];
const SIDES = CORNERS.flatMap((corner, i) => [...APEX, ...corner, ...CORNERS[(i + 1) % 4]]);

/** The culling camera as a three.js camera (`eye`) and as a visible frustum (`model`). */
export class CameraRig {
  readonly eye = new PerspectiveCamera();
  readonly model = new Group();
  private readonly pyramid: Mesh;
  private readonly target = new Vector3();
  private readonly uniforms: Uniforms;

  constructor(uniforms: Uniforms) {
    this.uniforms = uniforms;
    const material = new ShaderMaterial({
      vertexShader: FRUSTUM_VERTEX,
      fragmentShader: FRUSTUM_FRAGMENT,
      uniforms,
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
    });
    this.pyramid = new Mesh(createGeometry(SIDES), material);
    this.model.add(this.pyramid, new Mesh(new SphereGeometry(0.01, 16, 8), new MeshBasicMaterial({ color: 0xffd54a })));
  }

  update({ camera, side }: TerrainFrame, screenAspect: number): void {
    const { eye, model, pyramid } = this;
    eye.position.fromArray(camera.position).divideScalar(side);
    eye.up.fromArray(camera.up);
    eye.lookAt(this.target.fromArray(camera.target).divideScalar(side));
    eye.updateMatrixWorld();
    eye.near = camera.near / side;
    this.project(camera.fov, camera.aspect, camera.far / side);
    this.uniforms.frustum.value.multiplyMatrices(eye.projectionMatrix, eye.matrixWorldInverse);

    const slope = Math.tan(MathUtils.degToRad(camera.fov / 2));
    model.position.copy(eye.position);
    model.quaternion.copy(eye.quaternion);
    pyramid.scale.set(slope * camera.aspect, slope, 1).setLength(DRAWN_DEPTH);

    // For another aspect ratio the view is cropped, so that it never shows culled ground.
    const shownSlope = slope * Math.min(1, camera.aspect / screenAspect);
    this.project(2 * MathUtils.radToDeg(Math.atan(shownSlope)), screenAspect, HORIZON);
  }

  private project(fov: number, aspect: number, far: number): void {
    const { eye } = this;
    eye.fov = fov;
    eye.aspect = aspect;
    eye.far = far;
    eye.updateProjectionMatrix();
  }
}
