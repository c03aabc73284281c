import { MAX_LEVEL } from '../protocol/cells.ts';
import { clamp } from '../util/math.ts';
import type { StridedArray } from '../util/strided_array.ts';
import type { GridTransform } from './camera.ts';
import type { Raster } from './raster.ts';

/** A cell's side at each depth, as a fraction of the world's side. */
export const CELL_SIDES = Float64Array.from({ length: MAX_LEVEL + 1 }, (_, depth) => 2 ** -depth);

export interface LineStyle {
  /** The colour of the lines around cells of this depth. */
  hue(depth: number): number;
  /** Device pixels for each CSS pixel. */
  pixelRatio: number;
  /** The opacity of the finest lines. It increases with the cell's size. */
  minOpacity: number;
  /** The number of levels omitted at the end of each branch. */
  trim: number;
}

/** The side of the smallest distinguishable cell, in CSS pixels. */
const LEGIBLE_SIDE = 5;

/**
 * The number of levels to omit from each branch. Without trimming, a tree that is finer than LEGIBLE_SIDE everywhere
 * would appear as a uniform grid.
 */
export function getTrimLevels(depth: number, world: GridTransform, ratio: number): number {
  return Math.max(0, depth - Math.floor(Math.log2(world.scale / ratio / LEGIBLE_SIDE)));
}

/** Draws the two dividing lines of each split cell. Width and opacity depend on the cell's size on the screen. */
export function paintTreeLines(raster: Raster, splits: StridedArray, world: GridTransform, style: LineStyle): void {
  const strokes = Array.from(CELL_SIDES, (side, depth) => {
    const relativeSize = clamp(Math.log2((side * world.scale) / style.pixelRatio / 6) / 7, 0, 1);
    const width = style.pixelRatio * (0.5 + 1.2 * relativeSize);
    const pixels = Math.max(1, Math.round(width));
    const opacity =
      (style.minOpacity + (0.75 - style.minOpacity) * relativeSize) * Math.min(1, Math.sqrt(width / pixels));
    return { half: pixels / 2, color: style.hue(depth + 1), weight: Math.round(256 * opacity) };
  });
  const { values } = splits;
  // Backwards, so that a parent's lines lie over its children's.
  for (let offset = 4 * (splits.count - 1); offset >= 0; offset -= 4) {
    const depth = values[offset] | 0;
    if (values[offset + 3] - depth <= style.trim) continue;
    const { half, color, weight } = strokes[depth];
    const side = CELL_SIDES[depth] * world.scale;
    const left = world.x + values[offset + 1] * side;
    const top = world.y + values[offset + 2] * side;
    const x = left + side / 2;
    const y = top + side / 2;
    raster.blendRect(left, y - half, left + side, y + half, color, weight);
    raster.blendRect(x - half, top, x + half, top + side, color, weight);
  }
}
