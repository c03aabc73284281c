// Additive effects: fireflies, and the key light's rays in the fog.
import {
  AdditiveBlending,
  BufferGeometry,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  Mesh,
  PlaneGeometry,
  Points,
  ShaderMaterial,
  type Vector3,
} from 'three';
import { createRandom, FULL_TURN } from './geometry_utils.ts';

const FIREFLY_COUNT = 46;
/** Every motion repeats after this many seconds, so that time can stay small enough for a float. */
const PERIOD = 20 * Math.PI;

const additive = { blending: AdditiveBlending, transparent: true, depthWrite: false };

const FIREFLY_VERTEX = `
  uniform float seconds, canvasHeight;
  varying float vBrightness;
  void main() {
    vec3 phase = 17.0 * position.zxy;
    vec4 viewPosition = modelViewMatrix * vec4(position + vec3(0.3, 0.15, 0.3) * sin(vec3(0.4, 0.7, 0.3) * seconds + phase), 1.0);
    vBrightness = 0.6 + 0.4 * sin(1.3 * seconds + phase.y);
    gl_Position = projectionMatrix * viewPosition;
    gl_PointSize = min(0.3 / -viewPosition.z, 0.06) * canvasHeight;
  }`;

const FIREFLY_FRAGMENT = `
  varying float vBrightness;
  void main() {
    float near = max(0.0, 1.0 - 2.0 * length(gl_PointCoord - 0.5));
    gl_FragColor = vec4(1.0, 0.86, 0.42, vBrightness * (0.5 * near * near + smoothstep(0.76, 0.9, near)));
  }`;

const RAYS_VERTEX = `
  uniform vec3 toLight;
  varying vec2 vQuadUv;
  void main() {
    vQuadUv = uv;
    vec3 across = normalize(cross(toLight, cameraPosition));
    vec3 behind = -1.6 * normalize(cameraPosition * vec3(1.0, 0.0, 1.0) + 1e-4);
    gl_Position = projectionMatrix * viewMatrix * vec4(behind + 7.0 * position.x * across + 9.0 * uv.y * toLight, 1.0);
  }`;

const RAYS_FRAGMENT = `
  uniform float seconds;
  varying vec2 vQuadUv;
  void main() {
    float x = vQuadUv.x;
    float streaks = 0.4 + 0.3 * sin(23.0 * x + 0.1 * seconds) + 0.2 * sin(41.0 * x - 0.2 * seconds) + 0.1 * sin(89.0 * x);
    float fade = smoothstep(0.0, 0.3, min(x, 1.0 - x)) * smoothstep(0.08, 0.55, vQuadUv.y) * (1.0 - smoothstep(0.7, 1.0, vQuadUv.y));
    gl_FragColor = vec4(1.0, 0.85, 0.55, 0.26 * max(streaks, 0.0) * fade);
  }`;

export class LightEffects extends Group {
  private readonly seconds = { value: 0 };
  private readonly canvasHeight = { value: 1 };

  constructor(toLight: Vector3) {
    super();
    const uniforms = { seconds: this.seconds, canvasHeight: this.canvasHeight, toLight: { value: toLight } };
    const random = createRandom(6);
    const origins = Array.from({ length: FIREFLY_COUNT }, () => {
      // Excludes the sector in front of the large rock in the initial view.
      const [radius, angle] = [random(1.9, 5.5), random(0.6, FULL_TURN - 0.6)];
      return [radius * Math.sin(angle), random(0.25, 2), radius * Math.cos(angle)];
    });
    const fireflies = new Points(
      new BufferGeometry().setAttribute('position', new Float32BufferAttribute(origins.flat(), 3)),
      new ShaderMaterial({ ...additive, uniforms, vertexShader: FIREFLY_VERTEX, fragmentShader: FIREFLY_FRAGMENT }),
    );
    const rays = new Mesh(
      new PlaneGeometry(),
      new ShaderMaterial({ ...additive, uniforms, vertexShader: RAYS_VERTEX, fragmentShader: RAYS_FRAGMENT }),
    );
    rays.material.side = DoubleSide;
    rays.frustumCulled = false;
    this.add(fireflies, rays);
  }

  update(seconds: number, canvasHeight: number): void {
    this.seconds.value = seconds % PERIOD;
    this.canvasHeight.value = canvasHeight;
  }
}
