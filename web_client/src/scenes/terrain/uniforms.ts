import {
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MathUtils,
  Matrix4,
  RedFormat,
  RepeatWrapping,
  type Texture,
} from 'three';

/** Squares along an edge of the map of kept ground. */
export const KEPT_MASK_RESOLUTION = 256;

const NOISE_CELLS = 32;
const TEXELS_PER_CELL = 8;

/** Four channels of value noise that tile. */
function createNoiseTexture(): DataTexture {
  const resolution = NOISE_CELLS * TEXELS_PER_CELL;
  const lattice = Array.from({ length: 4 * NOISE_CELLS ** 2 }, (_, i) => MathUtils.seededRandom(i ? undefined : 1));
  const getLatticeValue = (x: number, y: number, channel: number) =>
    lattice[4 * ((y % NOISE_CELLS) * NOISE_CELLS + (x % NOISE_CELLS)) + channel];
  const texels = new Uint8Array(4 * resolution ** 2).map((_, i) => {
    const u = ((i >> 2) % resolution) / TEXELS_PER_CELL;
    const v = Math.floor((i >> 2) / resolution) / TEXELS_PER_CELL;
    const x = Math.floor(u);
    const y = Math.floor(v);
    const xWeight = MathUtils.smoothstep(u, x, x + 1);
    const upper = MathUtils.lerp(getLatticeValue(x, y, i & 3), getLatticeValue(x + 1, y, i & 3), xWeight);
    const lower = MathUtils.lerp(getLatticeValue(x, y + 1, i & 3), getLatticeValue(x + 1, y + 1, i & 3), xWeight);
    return 255 * MathUtils.lerp(upper, lower, MathUtils.smoothstep(v, y, y + 1));
  });
  const texture = new DataTexture(texels, resolution, resolution);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
}

/** One set for all the terrain's materials, under the names that the shaders declare. */
export function createUniforms(keptMask: Uint8Array) {
  const kept = new DataTexture(keptMask, KEPT_MASK_RESOLUTION, KEPT_MASK_RESOLUTION, RedFormat);
  kept.needsUpdate = true;
  return {
    heights: { value: null as Texture | null },
    relief: { value: null as Texture | null },
    grain: { value: createNoiseTexture() },
    kept: { value: kept },
    heightScale: { value: 0 },
    lastSample: { value: 0 },
    patchSide: { value: 0 },
    sea: { value: 0 },
    /** The minimum height above water. */
    lowest: { value: 0 },
    highest: { value: 0 },
    /** From the world to the culling camera's clip space. */
    frustum: { value: new Matrix4() },
    time: { value: 0 },
    pixelRatio: { value: 1 },
    outside: { value: true },
    wireframe: { value: false },
    tinted: { value: false },
  };
}

export type Uniforms = ReturnType<typeof createUniforms>;
