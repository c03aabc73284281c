import { type Density, getDensityValue } from '../../protocol/layers.ts';
import type { StridedArray } from '../../util/strided_array.ts';
import type { DataFrame } from './decode.ts';

function flipCells({ values, count, stride }: StridedArray): void {
  for (let offset = 0; offset < stride * count; offset += stride)
    values[offset + 2] = 2 ** values[offset] - 1 - values[offset + 2];
}

/** For a box, the opposite edge becomes the top one. */
function flipItems({ values, count, stride }: StridedArray, rows: number): void {
  for (let offset = 0; offset < stride * count; offset += stride) {
    values[offset + 1] = rows - 1 - values[offset + 1] - (stride === 4 ? values[offset + 3] : 0);
  }
}

function flipDensity(density: Density): Density {
  const { columns, rows } = density;
  const packed = new Uint8Array(density.packed.length);
  for (let row = 0, square = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++, square++) {
      packed[square >> 1] |= getDensityValue(density, (rows - 1 - row) * columns + column) << (4 * (square & 1));
    }
  }
  return { ...density, packed };
}

/** Flips a frame's rows to count from the top, as the painters expect. `world` and `query` are unchanged. */
export function flipY(frame: DataFrame): DataFrame {
  const { cells, window, pointLevel, density } = frame;
  flipCells(cells.leaves);
  flipCells(cells.splits);
  const rows = window.rows * 2 ** (pointLevel - window.level);
  for (const layer of 'boxLayers' in frame ? frame.boxLayers : frame.layers) flipItems(layer, rows);
  const y = 2 ** window.level - window.y - window.rows;
  return { ...frame, window: { ...window, y }, density: density && flipDensity(density) };
}
