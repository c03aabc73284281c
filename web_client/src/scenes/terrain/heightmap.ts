import { clamp } from '../../util/math.ts';

const HEADER_BYTES = 16;
/** Greater than the vertex count along the widest patch. */
const MIN_RESOLUTION = 65;
const MAX_RESOLUTION = 4097;
/** A higher pixel ratio gains no visible detail. */
const MAX_PIXEL_RATIO = 2;

/** The vertex count along an edge to request, such that the total does not exceed the screen's pixel count. */
export function getHeightmapResolution(cssWidth: number, cssHeight: number, ratio: number): number {
  const pixelsPerSide = Math.sqrt(cssWidth * cssHeight) * Math.min(ratio, MAX_PIXEL_RATIO);
  return clamp(2 ** Math.floor(Math.log2(Math.max(1, pixelsPerSide - 1))) + 1, MIN_RESOLUTION, MAX_RESOLUTION);
}

/** The content of heights.bin. Positions and heights are in units of the terrain's side. */
export class HeightGrid {
  readonly id: number;
  readonly resolution: number;
  /** Cells from one sample to the next. */
  readonly stride: number;
  /** The height of a sample of 1. */
  readonly scale: number;
  readonly samples: Uint16Array;
  readonly minHeight: number;
  readonly maxHeight: number;

  constructor(bytes: ArrayBuffer) {
    const header = new DataView(bytes, 0, HEADER_BYTES);
    const side = header.getUint32(4, true) - 1;
    this.id = header.getUint32(0, true);
    this.resolution = header.getUint32(8, true);
    this.stride = side / (this.resolution - 1);
    this.scale = header.getFloat32(12, true) / side;
    this.samples = new Uint16Array(bytes, HEADER_BYTES, this.resolution ** 2);
    let minHeight = Infinity;
    let maxHeight = 0;
    for (let i = 0; i < this.samples.length; i++) {
      minHeight = Math.min(minHeight, this.samples[i]);
      maxHeight = Math.max(maxHeight, this.samples[i]);
    }
    this.minHeight = minHeight * this.scale;
    this.maxHeight = maxHeight * this.scale;
  }

  /** Interpolates bilinearly. Positions outside the terrain are clamped to its edge. */
  getHeight(x: number, z: number): number {
    const { samples, resolution } = this;
    const u = clamp(x, 0, 1) * (resolution - 1);
    const v = clamp(z, 0, 1) * (resolution - 1);
    const column = Math.min(Math.floor(u), resolution - 2);
    const row = Math.min(Math.floor(v), resolution - 2);
    const first = row * resolution + column;
    const upper = samples[first] + (samples[first + 1] - samples[first]) * (u - column);
    const lower =
      samples[first + resolution] + (samples[first + resolution + 1] - samples[first + resolution]) * (u - column);
    return (upper + (lower - upper) * (v - row)) * this.scale;
  }
}

/** `seaLevel` is 0 if there is no sea. */
export interface Heightmap {
  heights: HeightGrid;
  seaLevel: number;
}
