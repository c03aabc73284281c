import type { Camera, GridTransform } from '../../render2d/camera.ts';
import type { Raster } from '../../render2d/raster.ts';
import { getGridTransform } from '../../render2d/tree_painter.ts';
import { clamp } from '../../util/math.ts';
import type { StridedArray } from '../../util/strided_array.ts';
import { COVERAGE_PER_BOX, Coverage } from './coverage.ts';
import type { BoxesFrame } from './decode.ts';
import * as palette from './palette.ts';

/** In CSS pixels. Smaller boxes get no outline. */
const MIN_OUTLINED_SIZE = 5;

export interface BoxSizes {
  /** In world units. Larger boxes are drawn fainter. */
  largeThreshold: number;
  /** In CSS pixels. Smaller boxes are drawn at this size, and none below one device pixel. */
  minSize: number;
}

type BoxVisitor = (x0: number, y0: number, x1: number, y1: number, large: boolean) => void;

/** Fills boxes by overlap count, and outlines each by its collision and query state. */
export class BoxesPainter {
  private readonly coverage: Coverage;
  private largeCoverage = 1;
  private largeOpacity = 1;
  private readonly raster: Raster;
  private readonly camera: Camera;
  readonly sizes: BoxSizes;

  constructor(raster: Raster, camera: Camera, sizes: BoxSizes) {
    this.raster = raster;
    this.camera = camera;
    this.sizes = sizes;
    this.coverage = new Coverage(raster, palette.COVERAGE_SHADES);
  }

  /** Lowers the opacity of large boxes as their fraction rises, since they would otherwise hide the others. */
  setLargeShare(fraction: number): void {
    this.largeCoverage = clamp(Math.round(0.1 / fraction), 1, COVERAGE_PER_BOX / 4);
    this.largeOpacity = Math.min(1, (0.005 / fraction) ** 0.6);
  }

  paintFills(frame: BoxesFrame): void {
    const { coverage, largeCoverage } = this;
    const { boxLayers } = frame;
    const grid = getGridTransform(frame, frame.pointLevel, this.camera.worldTransform);
    coverage.begin(boxLayers.reduce((sum, layer) => sum + layer.count, 0));
    for (const [i, layer] of boxLayers.entries()) {
      // Boxes without a collision are not filled.
      if (i === 0 && frame.stats.pairs !== null) continue;
      this.forEachInView(layer, grid, (x0, y0, x1, y1, large) => {
        coverage.add(x0, y0, x1, y1, large ? largeCoverage : COVERAGE_PER_BOX, i >= 2 && !large);
      });
    }
    coverage.paint();
  }

  paintOutlines(frame: BoxesFrame): void {
    const grid = getGridTransform(frame, frame.pointLevel, this.camera.worldTransform);
    const [plain, colliding, found, foundColliding] = frame.boxLayers;
    const tested = frame.stats.pairs !== null;
    this.paintLayerOutlines(colliding, grid, palette.COLLIDING_EDGE, 0.36);
    if (tested) this.paintLayerOutlines(plain, grid, palette.FREE_EDGE, 1);
    else this.paintLayerOutlines(plain, grid, palette.UNTESTED_EDGE, 0.36);
    this.paintLayerOutlines(foundColliding, grid, palette.FOUND_EDGE, 0.8);
    this.paintLayerOutlines(found, grid, tested ? palette.FREE_EDGE : palette.FOUND_EDGE, 1);
  }

  /** With an `opacity` of 1, boxes of any size are outlined. */
  private paintLayerOutlines(layer: StridedArray, grid: GridTransform, color: number, opacity: number): void {
    const { raster } = this;
    const { pixelRatio } = this.camera.canvasHost;
    const thinLineWidth = Math.max(1, Math.round(0.7 * pixelRatio));
    const largeLineWidth = Math.max(thinLineWidth, Math.round(1.6 * pixelRatio * this.largeOpacity));
    this.forEachInView(layer, grid, (x0, y0, x1, y1, large) => {
      const lineWidth = large ? largeLineWidth : thinLineWidth;
      // Outlines fade in as boxes grow past MIN_OUTLINED_SIZE.
      const fadeIn = opacity === 1 ? 1 : clamp(Math.max(x1 - x0, y1 - y0) / pixelRatio / MIN_OUTLINED_SIZE - 1, 0, 1);
      const weight = Math.round(256 * opacity * (large ? this.largeOpacity : fadeIn));
      if (!weight) return;
      raster.blendRect(x0, y0, x1, y0 + lineWidth, color, weight);
      raster.blendRect(x0, y1 - lineWidth, x1, y1, color, weight);
      raster.blendRect(x0, y0 + lineWidth, x0 + lineWidth, y1 - lineWidth, color, weight);
      raster.blendRect(x1 - lineWidth, y0 + lineWidth, x1, y1 - lineWidth, color, weight);
    });
  }

  /** Calls `visit` with each visible box's corners in device pixels, at least one pixel apart. */
  private forEachInView({ values, count }: StridedArray, grid: GridTransform, visit: BoxVisitor): void {
    const { width, height } = this.raster;
    const largeSquares = 1 + (this.sizes.largeThreshold * this.camera.scale) / grid.scale;
    const minSize = Math.max(1, Math.round(this.sizes.minSize * this.camera.canvasHost.pixelRatio));
    for (let offset = 0; offset < 4 * count; offset += 4) {
      const trueWidth = values[offset + 2] * grid.scale;
      const trueHeight = values[offset + 3] * grid.scale;
      const x0 = grid.x + (values[offset] + 0.5) * grid.scale - Math.max(0, minSize - 1 - trueWidth) / 2;
      const y0 = grid.y + (values[offset + 1] + 0.5) * grid.scale - Math.max(0, minSize - 1 - trueHeight) / 2;
      const x1 = x0 + Math.max(minSize, trueWidth);
      const y1 = y0 + Math.max(minSize, trueHeight);
      if (x1 < 0 || y1 < 0 || x0 > width || y0 > height) continue;
      visit(x0, y0, x1, y1, Math.max(values[offset + 2], values[offset + 3]) > largeSquares);
    }
  }
}
