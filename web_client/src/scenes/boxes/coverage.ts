import { blend } from '../../render2d/color.ts';
import type { Raster } from '../../render2d/raster.ts';

/** The coverage that one normal box adds. */
export const COVERAGE_PER_BOX = 128;
/** The length of a ramp. Greater coverage is clamped. */
export const COVERAGE_LEVELS = 4 * COVERAGE_PER_BOX + 1;

export interface CoverageShades {
  /** The ramp of boxes not found, then that of boxes found. */
  colors: Int32Array;
  /** Opacities, from 0 to 256. */
  weights: Int32Array;
}

/** A query hit adds this to its coverage, so that one sum holds both. The low 32 bits are the coverage. */
const FOUND = 2 ** 32;
const EDGE_FIELDS = 4;

/**
 * Shades each pixel by the number of boxes that cover it. A scanline sweep makes the time independent of the boxes'
 * total area.
 */
export class Coverage {
  /** Top and bottom edges, in a linked list for each row. Fields: left, right, coverage delta, next edge or -1. */
  private edges = new Float64Array(0);
  private edgesEnd = 0;
  private firstEdges = new Int32Array(0);
  /** For the current row, each pixel's coverage minus that of its left neighbour. */
  private deltas = new Float64Array(0);
  private readonly raster: Raster;
  private readonly shades: CoverageShades;

  constructor(raster: Raster, shades: CoverageShades) {
    this.raster = raster;
    this.shades = shades;
  }

  begin(boxCount: number): void {
    const { width, height } = this.raster;
    if (this.edges.length < 2 * EDGE_FIELDS * boxCount) this.edges = new Float64Array(4 * EDGE_FIELDS * boxCount);
    if (this.firstEdges.length !== height + 1) this.firstEdges = new Int32Array(height + 1);
    if (this.deltas.length !== width + 1) this.deltas = new Float64Array(width + 1);
    this.edgesEnd = 0;
    this.firstEdges.fill(-1);
    this.deltas.fill(0);
  }

  add(x0: number, y0: number, x1: number, y1: number, coverage: number, found: boolean): void {
    const { raster } = this;
    const left = raster.snapX(x0);
    const right = raster.snapX(x1);
    const delta = found ? coverage + FOUND : coverage;
    this.addEdge(raster.snapY(y0), left, right, delta);
    this.addEdge(raster.snapY(y1), left, right, -delta);
  }

  paint(): void {
    const { edges, firstEdges, deltas } = this;
    let boxesInRow = 0;
    for (let row = 0; row < this.raster.height; row++) {
      for (let offset = firstEdges[row]; offset >= 0; offset = edges[offset + 3] | 0) {
        deltas[edges[offset] | 0] += edges[offset + 2];
        deltas[edges[offset + 1] | 0] -= edges[offset + 2];
        boxesInRow += Math.sign(edges[offset + 2]);
      }
      if (boxesInRow) this.paintRow(row);
    }
  }

  private addEdge(row: number, left: number, right: number, delta: number): void {
    const { edges, firstEdges, edgesEnd: offset } = this;
    edges[offset] = left;
    edges[offset + 1] = right;
    edges[offset + 2] = delta;
    edges[offset + 3] = firstEdges[row];
    firstEdges[row] = offset;
    this.edgesEnd += EDGE_FIELDS;
  }

  private paintRow(row: number): void {
    const { deltas } = this;
    const { pixels, width } = this.raster;
    const { colors, weights } = this.shades;
    const start = Math.imul(row, width);
    let coverage = 0;
    let background = 0;
    let color = 0;
    for (let x = 0; x < width; x++) {
      const offset = (start + x) | 0;
      // Coverage and background have long constant runs, so the previous blend is usually reused.
      if (deltas[x] !== 0 || pixels[offset] !== background) {
        coverage += deltas[x];
        background = pixels[offset];
        const shade = Math.min(coverage | 0, COVERAGE_LEVELS - 1) + (coverage >= FOUND ? COVERAGE_LEVELS : 0);
        color = blend(background, colors[shade], weights[shade]);
      }
      pixels[offset] = color;
    }
  }
}
