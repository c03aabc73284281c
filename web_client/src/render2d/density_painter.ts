import { type Density, getDensityValue } from '../protocol/layers.ts';
import type { Box } from '../protocol/types.ts';
import { clamp } from '../util/math.ts';
import type { GridTransform } from './camera.ts';
import type { Raster } from './raster.ts';

/** The length of a colour ramp, from zero to maximum density. */
export const SHADES = 256;

/** The multiple of the window's mean density that gets the middle shade. */
const MID_SHADE_DENSITY = 2.2;
/** Below this mean count for each square, sampling noise needs extra smoothing passes. */
const SPARSE_THRESHOLD = 3;
const MAX_SQUARES = 65536;
const WEIGHTS = Float32Array.from({ length: 16 }, (_, value) => value && 2 ** ((value - 1) / 2));

/** Applies a separable 1-2-1 filter. */
function smooth(values: Float32Array, scratch: Float32Array, columns: number, rows: number): void {
  for (let start = 0; start < rows * columns; start += columns) {
    const last = start + columns - 1;
    for (let offset = start; offset <= last; offset++) {
      scratch[offset] =
        values[offset > start ? offset - 1 : offset] + 2 * values[offset] + values[offset < last ? offset + 1 : offset];
    }
  }
  for (let row = 0; row < rows; row++) {
    const up = row > 0 ? columns : 0;
    const yAxis = row < rows - 1 ? columns : 0;
    for (let offset = row * columns, end = offset + columns; offset < end; offset++) {
      values[offset] = (scratch[offset - up] + 2 * scratch[offset] + scratch[offset + yAxis]) * 0.0625;
    }
  }
}

/** Maps each pixel along one axis to the density grid. */
class AxisMapping {
  /** The index of the square that contains the pixel. */
  squares = new Int32Array(0);
  /** The pixel's position relative to the squares' centres, in units of 1/256 square. */
  positions = new Int32Array(0);

  locate(pixels: number, origin: number, scale: number, count: number): void {
    if (this.positions.length !== pixels)
      [this.squares, this.positions] = [new Int32Array(pixels), new Int32Array(pixels)];
    for (let pixel = 0; pixel < pixels; pixel++) {
      const position = (pixel + 0.5 - origin) / scale;
      this.squares[pixel] = clamp(position, 0, count - 1);
      this.positions[pixel] = 256 * clamp(position - 0.5, 0, count - 1);
    }
  }
}

/** Paints a frame's density with bilinear interpolation, and a colour ramp for each square. */
export class DensityPainter {
  private readonly counts = new Float32Array(MAX_SQUARES);
  private readonly scratch = new Float32Array(MAX_SQUARES);
  /** `resampleRows` reads one past the end, with a weight of zero. */
  private readonly shades = new Uint8Array(MAX_SQUARES + 1);
  /** For each square, where its ramp starts in `ramps`. */
  private readonly rampStarts = new Uint16Array(MAX_SQUARES);
  /** Each row of `shades`, resampled to the raster's width. */
  private resampled = new Uint8Array(0);
  private readonly xAxis = new AxisMapping();
  private readonly yAxis = new AxisMapping();
  private columns = 0;
  private rows = 0;
  private bounds: Box = [0, 0, 0, 0];
  private readonly raster: Raster;
  private readonly ramps: Int32Array;

  /** `ramps` is the concatenation of the ramps. */
  constructor(raster: Raster, ramps: Int32Array) {
    this.raster = raster;
    this.ramps = ramps;
  }

  /** `grid` maps the density's squares to the raster. Returns the covered pixel rectangle. */
  prepare(density: Density, grid: GridTransform): Box {
    const { raster } = this;
    const { columns, rows } = density;
    this.columns = columns;
    this.rows = rows;
    this.bounds = raster.snap([grid.x, grid.y, grid.x + columns * grid.scale, grid.y + rows * grid.scale]);
    this.xAxis.locate(raster.width, grid.x, grid.scale, columns);
    this.yAxis.locate(raster.height, grid.y, grid.scale, rows);
    this.computeShades(density);
    this.resampleRows();
    return this.bounds;
  }

  /** Sets the ramp of a block of squares. */
  setRamp(column: number, row: number, side: number, ramp: number): void {
    const { rampStarts, columns } = this;
    const left = Math.max(0, column) | 0;
    const right = Math.ceil(Math.min(columns, column + side)) | 0;
    const bottom = Math.ceil(Math.min(this.rows, row + side)) | 0;
    for (let y = Math.max(0, row) | 0; y < bottom; y++) {
      for (let x = left; x < right; x++) rampStarts[y * columns + x] = ramp * SHADES;
    }
  }

  /** Shades change slowly, so up to `repeat` pixel rows within a square are copies of the first. */
  paint(repeat: number): void {
    const { pixels, width } = this.raster;
    const { squares } = this.yAxis;
    const [left, top, right, bottom] = this.bounds;
    for (let y = top, painted = top; y < bottom; y++) {
      if (y > top && y - painted < repeat && squares[y] === squares[painted]) {
        pixels.copyWithin(y * width + left, painted * width + left, painted * width + right);
      } else {
        this.paintRow(y, left, right, -1);
        painted = y;
      }
    }
  }

  /** Repaints `area` with a single ramp. */
  repaint(area: Box, ramp: number): void {
    const [left, top, right, bottom] = this.bounds;
    const [x0, y0, x1, y1] = this.raster.snap(area);
    for (let y = Math.max(top, y0); y < Math.min(bottom, y1); y++) {
      this.paintRow(y, Math.max(left, x0), Math.min(right, x1), ramp * SHADES);
    }
  }

  /** A negative `rampStart` selects each square's own ramp. */
  private paintRow(y: number, left: number, right: number, rampStart: number): void {
    const { resampled, ramps, rampStarts } = this;
    const { pixels, width } = this.raster;
    const { squares } = this.xAxis;
    // `| 0` removes the overflow checks from this hot loop.
    const weight = this.yAxis.positions[y] & 255;
    const upper = Math.imul(this.yAxis.positions[y] >> 8, width);
    const lower = (upper + width) | 0;
    const firstSquare = Math.imul(this.yAxis.squares[y], this.columns);
    const firstPixel = Math.imul(y, width);
    for (let x = left | 0, end = right | 0; x < end; x++) {
      const above = resampled[(upper + x) | 0];
      const shade = above + (Math.imul(resampled[(lower + x) | 0] - above, weight) >> 8);
      const start = rampStart < 0 ? rampStarts[(firstSquare + squares[x]) | 0] : rampStart;
      pixels[(firstPixel + x) | 0] = ramps[(start + shade) | 0];
    }
  }

  private computeShades(density: Density): void {
    const { counts, scratch, shades, columns, rows } = this;
    const squares = columns * rows;
    let total = 0;
    for (let square = 0; square < squares; square++) {
      counts[square] = WEIGHTS[getDensityValue(density, square)];
      total += counts[square];
    }
    const passes = (total * density.minCount) / squares < SPARSE_THRESHOLD ? 3 : 1;
    for (let pass = 0; pass < passes; pass++) smooth(counts, scratch, columns, rows);
    const midShadeCount = (MID_SHADE_DENSITY * total) / squares || 1;
    for (let square = 0; square < squares; square++) {
      shades[square] = ((SHADES - 1) * counts[square]) / (counts[square] + midShadeCount);
    }
  }

  private resampleRows(): void {
    const { shades, columns, rows } = this;
    const { width } = this.raster;
    // One more row, which `paintRow` reads with a weight of zero.
    if (this.resampled.length < (rows + 1) * width) this.resampled = new Uint8Array((rows + 1) * width);
    const { resampled } = this;
    const { positions } = this.xAxis;
    const [left, , right] = this.bounds;
    for (let row = 0; row < rows; row++) {
      const from = row * columns;
      const to = row * width;
      for (let x = left; x < right; x++) {
        const square = from + (positions[x] >> 8);
        const first = shades[square];
        resampled[to + x] = first + (Math.imul(shades[square + 1] - first, positions[x] & 255) >> 8);
      }
    }
  }
}
