import { BoxGeometry, type BufferGeometry, Mesh, RingGeometry, SphereGeometry, type Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import type { DetailTexture } from './detail_texture.ts';
import {
  createRandom,
  FOREST_FLOOR,
  FULL_TURN,
  mixColors,
  PLINTH_RADIUS,
  type SeededRandom,
  setVertexColors,
} from './geometry_utils.ts';

const BLOCKS_AROUND = 28;
const COURSES = 2;
const CUSHIONS = 120;

function getMossColor({ x, z }: Vector3) {
  const broad = Math.sin(1.7 * x + 2 * Math.sin(1.1 * z)) * Math.sin(1.9 * z + 2 * Math.cos(1.3 * x));
  const fine = Math.sin(5.3 * x + 2 * Math.sin(4.1 * z)) * Math.sin(6.1 * z + 2 * Math.cos(3.7 * x));
  return mixColors(0x1f4218, 0x54781e, 0.45 + 0.33 * broad + 0.2 * fine);
}

/** A box with rounded corners. */
function createBlock(width: number, height: number, depth: number): BufferGeometry {
  const shape = new BoxGeometry(2, 2, 2, 3, 3, 1);
  const positions = shape.getAttribute('position');
  const spread = (value: number, edge: number) => (Math.abs(value) < 0.5 ? Math.sign(value) * edge : value);
  for (let i = 0; i < positions.count; i++) {
    const [x, y] = [positions.getX(i), positions.getY(i)];
    const edges = Number(Math.abs(x) > 0.5) + Number(Math.abs(y) > 0.5);
    const cornerScale = edges === 2 ? 0.95 : 1;
    positions.setXYZ(
      i,
      cornerScale * spread(x, 0.86),
      cornerScale * spread(y, 0.66),
      positions.getZ(i) * (1 - 0.2 * edges),
    );
  }
  shape.scale(width / 2, height / 2, depth / 2).computeVertexNormals();
  return shape;
}

function createWall(random: SeededRandom): BufferGeometry[] {
  const height = -FOREST_FLOOR / COURSES - 0.01;
  return Array.from({ length: COURSES * BLOCKS_AROUND }, (_, i) => {
    const course = Math.floor(i / BLOCKS_AROUND);
    const radius = PLINTH_RADIUS - 0.12 + 0.1 * course + random(-0.015, 0.015);
    const stone = mixColors(0x60646a, 0x8c8474, random(0, 1));
    const moss = random(-1, 0.6);
    return setVertexColors(createBlock((FULL_TURN * (radius + 0.1)) / BLOCKS_AROUND, height, 0.36), ({ y }) =>
      mixColors(stone, 0x3f6220, moss + (2 * y) / height - 0.6),
    )
      .translate(0, -0.02 - (course + 0.5) * height, radius)
      .rotateY((FULL_TURN * (i + course / 2)) / BLOCKS_AROUND);
  });
}

/** Moss that spills over the edge. */
function createMossCushions(random: SeededRandom): BufferGeometry[] {
  return Array.from({ length: CUSHIONS }, (_, i) => {
    const size = random(0.09, 0.19);
    const shape = new SphereGeometry(size, 9, 6)
      .scale(1.35, 0.6, 1)
      .translate(0, -random(0.35, 0.55) * size, PLINTH_RADIUS + random(-0.07, 0.01))
      .rotateY((FULL_TURN * (i + random(-0.3, 0.3))) / CUSHIONS);
    return setVertexColors(shape, getMossColor);
  });
}

function createForestFloor(): BufferGeometry {
  const shape = new RingGeometry(PLINTH_RADIUS - 0.3, 9, 64, 14).rotateX(-Math.PI / 2).translate(0, FOREST_FLOOR, 0);
  const positions = shape.getAttribute('position');
  // The outermost ring extends past the fog's far distance.
  for (let i = positions.count - 65; i < positions.count; i++) {
    positions.setXYZ(i, 8 * positions.getX(i), FOREST_FLOOR, 8 * positions.getZ(i));
  }
  return setVertexColors(shape, (position) => {
    const fromWall = Math.hypot(position.x, position.z) - PLINTH_RADIUS;
    return mixColors(0x0b150f, mixColors(getMossColor(position), 0x1c3a30, 0.72), 0.25 + 1.2 * fromWall);
  });
}

/** The plinth and the ground around it. */
export function createPlinth(detailTexture: DetailTexture): Mesh {
  const random = createRandom(2);
  const top = setVertexColors(new RingGeometry(0, PLINTH_RADIUS, 72, 20).rotateX(-Math.PI / 2), getMossColor);
  const mesh = new Mesh(
    mergeGeometries([top, ...createMossCushions(random), ...createWall(random), createForestFloor()]),
    detailTexture.createMaterial(),
  );
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}
