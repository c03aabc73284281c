import { Color, InstancedMesh, MeshLambertMaterial, Object3D } from 'three';
import { createRandom, FOREST_FLOOR, GOLDEN_ANGLE } from './geometry_utils.ts';
import { createFir } from './plants.ts';

const FIR_COUNT = 130;
const MIN_RADIUS = 5.2;
const MAX_RADIUS = 15;

/** Scales a fir to zero if it is between the camera and the plinth. */
const OCCLUSION_VERTEX = `
  #include <begin_vertex>
  vec2 foot = instanceMatrix[3].xz;
  vec2 toCamera = normalize(cameraPosition.xz + 1e-4);
  float aside = abs(foot.x * toCamera.y - foot.y * toCamera.x);
  if (dot(foot, toCamera) > 0.0) transformed *= smoothstep(4.0, ${MIN_RADIUS}, aside);`;

/** The firs around the glade. */
export function createForest(): InstancedMesh {
  const material = new MeshLambertMaterial({ vertexColors: true, flatShading: true });
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', OCCLUSION_VERTEX);
  };
  const firs = new InstancedMesh(createFir(), material, FIR_COUNT);
  const random = createRandom(5);
  const pose = new Object3D();
  for (let i = 0; i < FIR_COUNT; i++) {
    const radius = MIN_RADIUS + (MAX_RADIUS - MIN_RADIUS) * (i / FIR_COUNT) ** 0.85;
    pose.position.setFromCylindricalCoords(radius, i * GOLDEN_ANGLE + random(-0.1, 0.1), FOREST_FLOOR);
    pose.rotation.set(random(-0.04, 0.04), random(0, 6), 0);
    pose.scale.setScalar(random(0.4, 0.7) * Math.min(radius, 9));
    pose.updateMatrix();
    firs.setMatrixAt(i, pose.matrix);
    firs.setColorAt(i, new Color(random(0.7, 1.2), random(0.85, 1.1), random(0.8, 1.2)));
  }
  return firs;
}
