import type { Density } from '../protocol/layers.ts';
import type { PointsFrame } from '../protocol/points_frame.ts';
import type { Query } from '../protocol/query.ts';
import type { Box } from '../protocol/types.ts';
import type { Camera, GridTransform } from './camera.ts';
import { mix } from './color.ts';
import { DensityPainter } from './density_painter.ts';
import * as palette from './palette.ts';
import type { Raster } from './raster.ts';
import { CELL_SIDES, getTrimLevels, paintTreeLines } from './tree_lines.ts';

/** The fills of subtrees that are truncated in the frame, by hue index. */
const TRUNCATED_FILLS = palette.HUES.map((hue) => mix(palette.OCCUPIED_FILL, hue, 0.3));

/** The squares of `level` within the frame's window. */
export function getGridTransform({ window }: PointsFrame, level: number, world: GridTransform): GridTransform {
  const tile = CELL_SIDES[window.level] * world.scale;
  return { x: world.x + window.x * tile, y: world.y + window.y * tile, scale: CELL_SIDES[level] * world.scale };
}

/** Paints all but a scene's items: the world, the tree's cells and lines, and the density. */
export class TreePainter {
  private readonly densityPainter: DensityPainter;
  private readonly raster: Raster;
  private readonly camera: Camera;

  constructor(raster: Raster, camera: Camera) {
    this.raster = raster;
    this.camera = camera;
    this.densityPainter = new DensityPainter(raster, palette.RAMPS);
  }

  /** `sentHitCount` is the number of query hits that the frame contains. */
  paintBackground(frame: PointsFrame, sentHitCount: number, showLines: boolean): void {
    const { raster } = this;
    const { density, query, stats } = frame;
    const world = this.camera.worldTransform;
    const maxHueDepth = palette.getMaxHueDepth(stats.count);
    if (density) {
      raster.fillAround(this.paintMargin(world), this.paintDensity(frame, density, maxHueDepth), palette.WORLD);
      const { projection } = this.camera;
      if (query && sentHitCount < stats.found)
        for (const copy of projection.getWrappedCopies(projection.fromRoom(query))) this.paintHits(copy);
    } else {
      this.paintEmptyWorld();
      this.paintCells(frame, world, maxHueDepth, showLines);
    }
  }

  paintEmptyWorld(): void {
    this.raster.fill(...this.paintMargin(this.camera.worldTransform), palette.WORLD);
  }

  paintLines({ cells, density, stats }: PointsFrame): void {
    const world = this.camera.worldTransform;
    const maxHueDepth = palette.getMaxHueDepth(stats.count);
    const { pixelRatio } = this.camera.canvasHost;
    const trim = density ? getTrimLevels(Math.min(stats.depth, maxHueDepth - 1), world, pixelRatio) : 0;
    const hues = density ? palette.PALE_HUES : palette.HUES;
    const hue = (depth: number) => hues[palette.getHueIndex(depth + trim, maxHueDepth)];
    paintTreeLines(this.raster, cells.splits, world, { hue, pixelRatio, trim, minOpacity: density ? 0.25 : 0.5 });
  }

  /** Paints the margin and the world's border. Returns the world's pixel rectangle. */
  private paintMargin({ x, y, scale }: GridTransform): Box {
    const { raster } = this;
    const border = Math.round(1.5 * this.camera.canvasHost.pixelRatio);
    const worldRect: Box = [x, y, x + scale, y + scale];
    raster.fillAround([0, 0, raster.width, raster.height], worldRect, palette.PAGE);
    raster.fillAround([x - border, y - border, x + scale + border, y + scale + border], worldRect, palette.BORDER);
    return worldRect;
  }

  private paintCells({ cells }: PointsFrame, world: GridTransform, maxHueDepth: number, showLines: boolean): void {
    const { values, count } = cells.leaves;
    for (let offset = 0; offset < 6 * count; offset += 6) {
      const touched = values[offset + 3];
      if (!touched && !(showLines && values[offset + 4])) continue;
      const depth = values[offset] | 0;
      const levelsBelow = values[offset + 5] | 0;
      const occupied = levelsBelow
        ? TRUNCATED_FILLS[palette.getHueIndex(depth + levelsBelow, maxHueDepth)]
        : palette.OCCUPIED_FILL;
      const side = CELL_SIDES[depth] * world.scale;
      const x = world.x + values[offset + 1] * side;
      const y = world.y + values[offset + 2] * side;
      this.raster.fill(x, y, x + side, y + side, touched ? palette.OPENED_FILL : occupied);
    }
  }

  /** Returns the covered pixel rectangle. */
  private paintDensity(frame: PointsFrame, density: Density, maxHueDepth: number): Box {
    const { densityPainter, camera } = this;
    const { cells, window } = frame;
    const covered = densityPainter.prepare(density, getGridTransform(frame, density.level, camera.worldTransform));
    const squares = 2 ** density.level;
    const left = window.x * CELL_SIDES[window.level] * squares;
    const top = window.y * CELL_SIDES[window.level] * squares;
    const { values, count } = cells.leaves;
    for (let offset = 0; offset < 6 * count; offset += 6) {
      const depth = values[offset] | 0;
      const side = CELL_SIDES[depth] * squares;
      const ramp = values[offset + 3]
        ? palette.OPENED_RAMP
        : palette.getHueIndex(depth + (values[offset + 5] | 0), maxHueDepth);
      densityPainter.setRamp(values[offset + 1] * side - left, values[offset + 2] * side - top, side, ramp);
    }
    densityPainter.paint(Math.floor(2 * camera.canvasHost.pixelRatio) - 1);
    return covered;
  }

  /** Recolours the density inside `query`, for a frame that does not contain all hits. */
  private paintHits(query: Query): void {
    const { camera, densityPainter, raster } = this;
    if (query.kind === 'box') {
      densityPainter.repaint(camera.toPixels(query.box), palette.FOUND_RAMP);
    } else if (query.kind === 'circle') {
      const [x, y] = camera.toPixel(query.center);
      const radius = query.radius * camera.scale;
      for (let row = raster.snapY(y - radius); row < raster.snapY(y + radius); row++) {
        const half =
          camera.scale * camera.projection.getHalfWidth(query, query.center[1] + (row + 0.5 - y) / camera.scale);
        densityPainter.repaint([x - half, row, x + half, row + 1], palette.FOUND_RAMP);
      }
    }
  }
}
