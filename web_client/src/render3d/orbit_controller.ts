import { MathUtils, type PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import type { CanvasHost } from '../ui/canvas_host.ts';
import { hasShortcutKey, prefersReducedMotion } from '../ui/dom.ts';
import { Emitter } from '../util/emitter.ts';

/** The initial view. Angles are in radians; azimuth 0 looks from +z. */
export interface OrbitTarget {
  target: Vector3;
  /** Points that must be visible. */
  boundingPoints: Vector3[];
  azimuth: number;
  elevation: number;
}

const CIRCLE_POINT_COUNT = 24;
/** The fraction of the viewport's width or height that the target fills. */
const FILL_FRACTION = 0.94;
const MAX_ZOOM = 8;
const MIN_ZOOM = 0.6;
const TURN_STEP = Math.PI / 24;
/** In CSS pixels. */
const PAN_STEP = 30;

/** Points of a horizontal circle around the y axis. */
export function getCirclePoints(radius: number, y: number): Vector3[] {
  return Array.from({ length: CIRCLE_POINT_COUNT }, (_, i) =>
    new Vector3().setFromCylindricalCoords(radius, (2 * Math.PI * i) / CIRCLE_POINT_COUNT, y),
  );
}

/** Orbits and zooms a camera by mouse, touch and keyboard, and keeps the target fitted to the canvas. */
export class OrbitController {
  readonly moved = new Emitter();
  /** `controls.enabled` also applies to keyboard input. */
  readonly controls: OrbitControls;
  private orbitTarget?: OrbitTarget;
  /** The camera distance at which the target fits the viewport. */
  private fitDistance = 1;
  private readonly camera: PerspectiveCamera;
  private readonly canvasHost: CanvasHost;

  constructor(camera: PerspectiveCamera, canvasHost: CanvasHost, signal: AbortSignal) {
    this.camera = camera;
    this.canvasHost = canvasHost;
    const controls = new OrbitControls(camera, canvasHost.canvas);
    this.controls = controls;
    controls.enableDamping = !prefersReducedMotion();
    controls.dampingFactor = 0.2;
    controls.rotateSpeed = 0.6;
    controls.zoomSpeed = 1.5;
    controls.maxPolarAngle = 0.47 * Math.PI;
    controls.screenSpacePanning = false;
    controls.cursorStyle = 'grab';
    controls.addEventListener('change', () => this.moved.emit());
    canvasHost.resized.listen(() => this.refit());
    canvasHost.canvas.addEventListener('keydown', (event) => this.onKeyDown(event));
    signal.addEventListener('abort', () => controls.dispose());
  }

  /** Sets the target, the limits and the near and far planes, and resets the view. */
  setTarget(orbitTarget: OrbitTarget): void {
    this.orbitTarget = orbitTarget;
    this.controls.cursor.copy(orbitTarget.target);
    this.controls.maxTargetRadius = Math.max(
      ...orbitTarget.boundingPoints.map((point) => point.distanceTo(orbitTarget.target)),
    );
    this.refit();
    this.resetView();
  }

  resetView(): void {
    const { orbitTarget, controls, camera } = this;
    if (!orbitTarget) return;
    // An update without damping consumes the remaining inertia.
    const { enableDamping } = controls;
    controls.enableDamping = false;
    controls.update();
    controls.enableDamping = enableDamping;
    controls.target.copy(orbitTarget.target);
    camera.position.setFromSphericalCoords(this.fitDistance, Math.PI / 2 - orbitTarget.elevation, orbitTarget.azimuth);
    camera.position.add(orbitTarget.target);
    controls.update();
  }

  zoomBy(factor: number): void {
    this.controls.dollyOut(factor);
  }

  /** Applies the rotation's inertia. Call it once in each draw. */
  updateDamping(): void {
    if (this.controls.enabled) this.controls.update();
  }

  private refit(): void {
    const { orbitTarget, controls, camera, canvasHost } = this;
    camera.aspect = canvasHost.width / canvasHost.height;
    if (orbitTarget) {
      const fitDistance = computeFitDistance(orbitTarget, camera);
      const scale = fitDistance / this.fitDistance;
      camera.position.sub(controls.target).multiplyScalar(scale).add(controls.target);
      this.fitDistance = fitDistance;
      controls.minDistance = fitDistance / MAX_ZOOM;
      controls.maxDistance = fitDistance / MIN_ZOOM;
      camera.near = controls.minDistance / 20;
      camera.far = 8 * controls.maxDistance;
    }
    camera.updateProjectionMatrix();
  }

  private onKeyDown(event: KeyboardEvent): void {
    const { controls } = this;
    if (!controls.enabled || hasShortcutKey(event)) return;
    const { key, code } = event;
    if (key === 'ArrowLeft' || key === 'ArrowRight') controls.rotateLeft(key === 'ArrowLeft' ? TURN_STEP : -TURN_STEP);
    else if (key === 'ArrowUp' || key === 'ArrowDown') controls.rotateUp(key === 'ArrowUp' ? TURN_STEP : -TURN_STEP);
    else if (code === 'KeyA' || code === 'KeyD') controls.pan(code === 'KeyA' ? PAN_STEP : -PAN_STEP, 0);
    else if (code === 'KeyW' || code === 'KeyS') controls.pan(0, code === 'KeyW' ? PAN_STEP : -PAN_STEP);
    else if (key === '+' || key === '=' || key === '-') this.zoomBy(key === '-' ? 0.8 : 1.25);
    else if (key === '0') this.resetView();
    else return;
    event.preventDefault();
  }
}

function computeFitDistance(
  { target, boundingPoints, azimuth, elevation }: OrbitTarget,
  camera: PerspectiveCamera,
): number {
  const back = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - elevation, azimuth);
  const right = new Vector3().crossVectors(camera.up, back).normalize();
  const up = new Vector3().crossVectors(back, right);
  const slope = FILL_FRACTION * Math.tan(MathUtils.degToRad(camera.fov / 2));
  const distances = boundingPoints.map((point) => {
    const offset = point.clone().sub(target);
    return offset.dot(back) + Math.max(Math.abs(offset.dot(right)) / camera.aspect, Math.abs(offset.dot(up))) / slope;
  });
  return Math.max(...distances);
}
