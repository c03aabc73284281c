// The shapes of the plants. Each stands on the origin and is about one unit high.
import {
  BufferAttribute,
  BufferGeometry,
  CircleGeometry,
  ConeGeometry,
  CylinderGeometry,
  PlaneGeometry,
  SphereGeometry,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { createRandom, FULL_TURN, GOLDEN_ANGLE, mixColors, setVertexColors } from './geometry_utils.ts';

/** Double-sided triangles whose normals point up, so that they are lit like the ground. */
function createLeaves(corners: number[]): BufferGeometry {
  const indices = Array.from({ length: corners.length / 3 }, (_, i) => i);
  const normals = Float32Array.from(corners, (_, i) => Number(i % 3 === 1));
  return new BufferGeometry()
    .setAttribute('position', new BufferAttribute(Float32Array.from(corners), 3))
    .setAttribute('normal', new BufferAttribute(normals, 3))
    .setIndex([...indices, ...[...indices].reverse()]);
}

export function createGrassTuft(): BufferGeometry {
  const random = createRandom(3);
  const blades = Array.from({ length: 7 }, (_, i) => {
    const baseOffset = random(0.02, 0.2);
    const blade = createLeaves([
      -0.07,
      0,
      baseOffset,
      0.07,
      0,
      baseOffset,
      random(-0.1, 0.1),
      random(0.6, 1.1),
      baseOffset + random(0.1, 0.55),
    ]);
    return blade.rotateY(i * GOLDEN_ANGLE);
  });
  return setVertexColors(mergeGeometries(blades), ({ y }) => mixColors(0x2f541c, 0x9cb846, y));
}

export function createFern(): BufferGeometry {
  const random = createRandom(4);
  const PAIRS = 9;
  const fronds = Array.from({ length: 8 }, (_, i) => {
    const [length, rise] = [random(0.8, 1.25), random(0.55, 1)];
    const spine = (t: number, side = 0) => [side, rise * Math.sin(2.1 * t) - 0.3 * Math.abs(side), length * t ** 1.3];
    const corners = Array.from({ length: PAIRS }, (_, pair) => {
      const t = 0.15 + (0.85 * pair) / PAIRS;
      const width = 0.25 * Math.sin(2.6 * (1.06 - t));
      return [width, -width].flatMap((side) => [...spine(t), ...spine(t + 0.1), ...spine(t + 0.1, side)]);
    });
    return createLeaves(corners.flat()).rotateY(i * GOLDEN_ANGLE);
  });
  return setVertexColors(mergeGeometries(fronds), ({ x, z }) => mixColors(0x1f5230, 0x6fae4a, Math.hypot(x, z)));
}

export function createToadstool(): BufferGeometry {
  const cap = (part: BufferGeometry) => part.scale(1, 0.72, 1).translate(0, 0.66, 0);
  const spots = Array.from({ length: 11 }, (_, i) =>
    new CircleGeometry(0.06 + 0.015 * (i % 3), 6)
      .translate(0, 0, 0.505)
      .rotateX(-Math.asin(1 - (i + 0.3) / 13))
      .rotateY(i * GOLDEN_ANGLE),
  );
  return mergeGeometries([
    setVertexColors(new CylinderGeometry(0.11, 0.17, 0.7, 7, 1, true).translate(0, 0.35, 0), 0xf0e2c4),
    setVertexColors(cap(new CircleGeometry(0.5, 12).rotateX(Math.PI / 2)), 0xd8c4a0),
    setVertexColors(cap(new SphereGeometry(0.5, 12, 5, 0, FULL_TURN, 0, Math.PI / 2)), 0xc02814),
    ...spots.map((spot) => setVertexColors(cap(spot), 0xfff6e4)),
  ]);
}

export function createFlower(): BufferGeometry {
  const head = (part: BufferGeometry) => part.rotateX(-1.25).translate(0, 1, 0);
  const petals = Array.from({ length: 5 }, (_, i) =>
    new PlaneGeometry(0.17, 0.17).translate(0.1, 0.1, 0).rotateZ((i * FULL_TURN) / 5),
  );
  return mergeGeometries([
    setVertexColors(createLeaves([-0.04, 0, 0, 0.04, 0, 0, 0, 1, 0]), 0x5c8a30),
    setVertexColors(head(new CircleGeometry(0.075, 5).translate(0, 0, 0.02)), 0xffc83c),
    ...petals.map((petal) => setVertexColors(head(petal), 0xf4f0ff)),
  ]);
}

export function createFir(): BufferGeometry {
  const TIERS = 6;
  const tiers = Array.from({ length: TIERS }, (_, tier) => {
    const radius = 0.24 * (1 - tier / (TIERS + 0.8));
    const cone = new ConeGeometry(radius, 0.24, 14, 1, true);
    const positions = cone.getAttribute('position');
    // Moves every second vertex of the base inward and up, to form branches.
    for (let i = 16; i < positions.count; i += 2) {
      positions.setXYZ(i, 0.7 * positions.getX(i), -0.09, 0.7 * positions.getZ(i));
    }
    return setVertexColors(cone, ({ y }) => mixColors(0x3a7048, 0x0c261e, 0.6 + 5 * y))
      .rotateY(tier)
      .translate(0, 0.25 + 0.125 * tier, 0);
  });
  const trunk = new CylinderGeometry(0.018, 0.032, 0.3, 6, 1, true).translate(0, 0.15, 0);
  return mergeGeometries([setVertexColors(trunk, 0x4a3426), ...tiers]);
}
