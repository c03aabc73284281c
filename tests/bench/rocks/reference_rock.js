// A JavaScript reference for the five stages, on typed arrays, with the algorithms of server/scenes/rocks.
import { computeFbm } from './reference_noise.js';

const MOSS = [0.22, 0.43, 0.03];
const MOSS_VARIATION = [0.7, 0.5, 0];

const clamp = (value, min, max) => Math.min(max, Math.max(min, value));

function smoothstep(from, to, value) {
  const t = clamp((value - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

function rotatePoints(points, [[a, b, c], [d, e, f], [g, h, k]]) {
  const result = new Float32Array(points.length);
  for (let i = 0; i < points.length; i += 3) {
    result[i] = a * points[i] + b * points[i + 1] + c * points[i + 2];
    result[i + 1] = d * points[i] + e * points[i + 1] + f * points[i + 2];
    result[i + 2] = g * points[i] + h * points[i + 1] + k * points[i + 2];
  }
  return result;
}

function squashShape(directions, [x, y, z], radialNoise) {
  const result = new Float32Array(directions.length);
  for (let i = 0; i < radialNoise.length; i++) {
    const radialScale = 1 + 0.6 * radialNoise[i];
    result[3 * i] = directions[3 * i] * x * radialScale;
    result[3 * i + 1] = directions[3 * i + 1] * y * radialScale;
    result[3 * i + 2] = directions[3 * i + 2] * z * radialScale;
  }
  return result;
}

function applyCut(shape, cutFlags, { normal: [x, y, z], share: fraction }) {
  let extent = 0;
  for (let i = 0; i < shape.length; i += 3) {
    const projection = shape[i] * x + shape[i + 1] * y + shape[i + 2] * z;
    if (projection > extent) extent = projection;
  }
  for (let i = 0; i < cutFlags.length; i++) {
    const planeDistance = shape[3 * i] * x + shape[3 * i + 1] * y + shape[3 * i + 2] * z - fraction * extent;
    if (planeDistance <= -0.05) continue;
    const displacement = planeDistance >= 0.05 ? planeDistance : (planeDistance + 0.05) * (planeDistance + 0.05) * 5;
    shape[3 * i] -= displacement * x;
    shape[3 * i + 1] -= displacement * y;
    shape[3 * i + 2] -= displacement * z;
    if (displacement > 0.01) cutFlags[i] = 1;
  }
}

/** Overwrites `coarse` with the displacement of each vertex. */
function roughenShape(shape, coarse, fine, directions, cutFlags, noise) {
  for (let i = 0; i < cutFlags.length; i++) {
    const displacement = noise * (0.3 * coarse[i] + 0.09 * fine[i]) * (cutFlags[i] ? 0.4 : 1);
    shape[3 * i] += directions[3 * i] * displacement;
    shape[3 * i + 1] += directions[3 * i + 1] * displacement;
    shape[3 * i + 2] += directions[3 * i + 2] * displacement;
    coarse[i] = displacement;
  }
}

function computeNormals(neighbours, p) {
  const normals = new Float32Array(p.length);
  for (let i = 0; i < p.length; i += 3) {
    const first = 3 * neighbours[2 * i];
    const opposite = 3 * neighbours[2 * i + 3];
    const n1 = 3 * neighbours[2 * i + 1];
    const n2 = 3 * neighbours[2 * i + 2];
    const n4 = 3 * neighbours[2 * i + 4];
    const n5 = 3 * neighbours[2 * i + 5];
    const ax = p[n2] - p[first];
    const ay = p[n2 + 1] - p[first + 1];
    const az = p[n2 + 2] - p[first + 2];
    const bx = p[opposite] - p[n1];
    const by = p[opposite + 1] - p[n1 + 1];
    const bz = p[opposite + 2] - p[n1 + 2];
    const cx = p[n4] - p[first];
    const cy = p[n4 + 1] - p[first + 1];
    const cz = p[n4 + 2] - p[first + 2];
    const dx = p[n5] - p[opposite];
    const dy = p[n5 + 1] - p[opposite + 1];
    const dz = p[n5 + 2] - p[opposite + 2];
    const x = ay * bz - az * by + cy * dz - cz * dy;
    const y = az * bx - ax * bz + cz * dx - cx * dz;
    const z = ax * by - ay * bx + cx * dy - cy * dx;
    const inverse = 1 / Math.sqrt(x * x + y * y + z * z);
    normals[i] = x * inverse;
    normals[i + 1] = y * inverse;
    normals[i + 2] = z * inverse;
  }
  return normals;
}

function computeMossLimits(triangles, p, moss) {
  const limits = new Float32Array(p.length / 3).fill(moss);
  for (let i = 0; i < triangles.length; i += 3) {
    const a = triangles[i];
    const b = triangles[i + 1];
    const c = triangles[i + 2];
    const normalY =
      (p[3 * b + 2] - p[3 * a + 2]) * (p[3 * c] - p[3 * a]) - (p[3 * b] - p[3 * a]) * (p[3 * c + 2] - p[3 * a + 2]);
    if (normalY < 1e-6) limits[a] = limits[b] = limits[c] = 0;
  }
  return limits;
}

function computeColours(shape, normals, limits, { depth, speckle, blotches, patches }, { stone, strata: [x, y, z] }) {
  const colours = new Float32Array(shape.length);
  for (let i = 0; i < limits.length; i++) {
    const layer = shape[3 * i] * x + shape[3 * i + 1] * y + shape[3 * i + 2] * z + 2 * blotches[i];
    const shade =
      (1 + 0.8 * blotches[i] + 0.45 * speckle[i]) *
      (0.68 + 0.32 * smoothstep(-0.05, 0.015, depth[i])) *
      (0.87 + 0.13 * smoothstep(0, 0.3, Math.abs(layer - Math.floor(layer + 0.5))));
    const mossCoverage = limits[i] * smoothstep(0.55, 0.85, normals[3 * i + 1] + 0.9 * patches[i]);
    for (let channel = 0; channel < 3; channel++) {
      const stoneValue = shade * stone[channel];
      const mossValue = MOSS[channel] + MOSS_VARIATION[channel] * speckle[i];
      colours[3 * i + channel] = clamp(stoneValue + (mossValue - stoneValue) * mossCoverage, 0, 1);
    }
  }
  return colours;
}

export function generateRock(icosphere, plan, { cuts, noise, moss }) {
  const seed = plan.noiseSeed;
  const directions = rotatePoints(icosphere.directions, plan.rotation);
  const shape = squashShape(directions, plan.scale, computeFbm(directions, seed, 0.9, 2, 0.4));
  const cutFlags = new Uint8Array(shape.length / 3);
  for (const plane of plan.cuts.slice(0, 1 + cuts)) applyCut(shape, cutFlags, plane);
  const depth = computeFbm(shape, seed + 1, 2.4, 4);
  const speckle = computeFbm(shape, seed + 2, 8, 3);
  roughenShape(shape, depth, speckle, directions, cutFlags, noise);
  const normals = computeNormals(icosphere.neighbours, shape);
  const blotches = computeFbm(shape, seed + 3, 1.8, 2);
  const patches = computeFbm(shape, seed + 4, 2.6, 2, 0.6);
  const limits = computeMossLimits(icosphere.triangles, shape, moss);
  return {
    shape,
    normals,
    colours: computeColours(shape, normals, limits, { depth, speckle, blotches, patches }, plan),
  };
}
