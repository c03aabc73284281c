import { CULLED, MAX_PATCHES_PER_SIDE, SPLIT, type TerrainFrame } from './decode.ts';

/** Instances of one mesh, four numbers each. */
export class Instances {
  readonly values: Float32Array;
  count = 0;

  constructor(capacity: number) {
    this.values = new Float32Array(4 * capacity);
  }

  add(a: number, b: number, c: number, d: number): void {
    const offset = 4 * this.count++;
    this.values[offset] = a;
    this.values[offset + 1] = b;
    this.values[offset + 2] = c;
    this.values[offset + 3] = d;
  }
}

/** A frame's patches as GPU instances, in units of samples of the loaded heightmap. */
export class PatchInstances {
  /** Col, row, samples to a square, stitched edges. */
  readonly ground = new Instances(MAX_PATCHES_PER_SIDE ** 2);
  /** The terrain's sides, one strip under each patch's outer edge: its first col and row, and its step in each. */
  readonly walls = new Instances(4 * MAX_PATCHES_PER_SIDE);

  update({ patches, patchSide, side }: TerrainFrame, stride: number, includesCulled: boolean): void {
    const { ground, walls } = this;
    const { values } = patches;
    const end = 5 * patches.count;
    const minWidth = patchSide * stride;
    ground.count = walls.count = 0;
    for (let offset = 0; offset < end;) {
      const column = values[offset];
      const row = values[offset + 1];
      const width = Math.max(values[offset + 2], minWidth);
      const stitched = values[offset + 2] < minWidth ? 0 : values[offset + 4];
      // Patches finer than the heightmap are consecutive, and are merged into their ancestor node.
      let drawn = includesCulled;
      for (let area = 0; area < width * width; offset += 5) {
        area += values[offset + 2] ** 2;
        drawn ||= values[offset + 3] === 1;
      }
      if (!drawn) continue;

      const x = column / stride;
      const z = row / stride;
      const span = width / stride;
      const step = span / patchSide;
      ground.add(x, z, step, stitched);
      if (column === 0) walls.add(x, z, 0, step);
      if (row + width === side) walls.add(x, z + span, step, 0);
      if (column + width === side) walls.add(x + span, z + span, 0, -step);
      if (row === 0) walls.add(x + span, z, -step, 0);
    }
  }
}

/** Sets to 255 each square of a grid over the terrain that holds a kept cell, and the others to 0. */
export function markKept(frame: TerrainFrame, mask: Uint8Array, resolution: number): void {
  const { values, count } = frame.verdicts;
  const { finestVerdict } = frame;
  const scale = resolution / frame.side;
  mask.fill(0);
  for (let offset = 0; offset < 4 * count; offset += 4) {
    const width = values[offset + 2];
    if (values[offset + 3] === CULLED || (values[offset + 3] === SPLIT && width > finestVerdict)) continue;
    const left = Math.floor(values[offset] * scale);
    const top = Math.floor(values[offset + 1] * scale);
    const span = Math.ceil(width * scale);
    for (let y = top; y < top + span; y++) mask.fill(255, y * resolution + left, y * resolution + left + span);
  }
}
