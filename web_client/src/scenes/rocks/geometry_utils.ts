// Helpers that build the scenery from three.js geometries.
import { BufferAttribute, type BufferGeometry, Color, type ColorRepresentation, MathUtils, Vector3 } from 'three';

export const PLINTH_RADIUS = 3.1;
/** The plinth's top is at 0. */
export const FOREST_FLOOR = -0.56;
export const FULL_TURN = 2 * Math.PI;
/** Multiples of this angle are evenly distributed around a circle. */
export const GOLDEN_ANGLE = 2.39996;

export type SeededRandom = (min: number, max: number) => number;

/** Deterministic, so that all clients generate the same scenery. */
export function createRandom(seed: number): SeededRandom {
  let state = seed;
  return (min, max) => {
    state = (state + 0x6d2b79f5) | 0;
    return min + (max - min) * MathUtils.seededRandom(state);
  };
}

export const mixColors = (from: ColorRepresentation, to: ColorRepresentation, fraction: number) =>
  new Color(from).lerp(new Color(to), MathUtils.clamp(fraction, 0, 1));

/** Gives each vertex a colour, which may depend on where it is. */
export function setVertexColors(
  shape: BufferGeometry,
  paint: ColorRepresentation | ((position: Vector3) => Color),
): BufferGeometry {
  const positions = shape.getAttribute('position');
  const colors = new Float32Array(3 * positions.count);
  const position = new Vector3();
  const uniformColor = typeof paint === 'function' ? undefined : new Color(paint);
  for (let i = 0; i < positions.count; i++) {
    (typeof paint === 'function' ? paint(position.fromBufferAttribute(positions, i)) : uniformColor)?.toArray(
      colors,
      3 * i,
    );
  }
  return shape.deleteAttribute('uv').setAttribute('color', new BufferAttribute(colors, 3));
}
