import type { PointsFrame } from '../../protocol/points_frame.ts';
import type { Camera } from '../../render2d/camera.ts';
import * as palette from '../../render2d/palette.ts';
import { PointRasterizer } from '../../render2d/point_rasterizer.ts';
import type { Raster } from '../../render2d/raster.ts';
import { CELL_SIDES } from '../../render2d/tree_lines.ts';
import { getGridTransform } from '../../render2d/tree_painter.ts';
import { clamp } from '../../util/math.ts';

export class PointsPainter {
  private readonly rasterizers = [palette.POINT, palette.CHECKED, palette.FOUND].map(
    (color) => new PointRasterizer(color),
  );
  private readonly raster: Raster;
  private readonly camera: Camera;

  constructor(raster: Raster, camera: Camera) {
    this.raster = raster;
    this.camera = camera;
  }

  paint(frame: PointsFrame): void {
    const world = this.camera.worldTransform;
    const { layers, window, stats, density } = frame;
    const { pixelRatio } = this.camera.canvasHost;
    const [plain, checked, found] = this.rasterizers;
    // The radius decreases with the mean spacing of the points on the screen.
    const tile = (CELL_SIDES[window.level] * world.scale) / pixelRatio;
    const count = layers[0].count + layers[1].count + layers[2].count;
    const spacing = density ? 8 : tile * Math.sqrt((window.columns * window.rows) / (count + 1));
    const radius = pixelRatio * clamp(0.36 * Math.sqrt(spacing), 0.5, 3);
    plain.setSize(radius);
    checked.setSize(1.1 * radius);
    found.setSize(1.5 * radius, stats.found <= 500 ? 2 * radius : 0);
    const grid = getGridTransform(frame, frame.pointLevel, world);
    for (const [i, rasterizer] of this.rasterizers.entries()) rasterizer.paint(this.raster, layers[i], grid);
  }
}
