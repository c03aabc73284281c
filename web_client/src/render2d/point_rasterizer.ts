import { clamp } from '../util/math.ts';
import type { StridedArray } from '../util/strided_array.ts';
import type { GridTransform } from './camera.ts';
import { blend } from './color.ts';
import type { Raster } from './raster.ts';

/** Points are positioned to a quarter of a pixel, so that slow motion is smooth. */
const SUBPIXEL_STEPS = 4;

/** Draws antialiased discs of one colour. */
export class PointRasterizer {
  /** For each subpixel offset: the x, y and weight of each covered pixel. */
  private sprites: Int32Array[] = [];
  private radius = 0;
  private glow = 0;
  private halfExtent = 0;
  private readonly color: number;

  constructor(color: number) {
    this.color = color;
  }

  /** In device pixels. `glow` is the width of a soft ring around the dot. */
  setSize(radius: number, glow = 0): void {
    if (Math.abs(radius - this.radius) + Math.abs(glow - this.glow) < 0.1) return;
    this.radius = radius;
    this.glow = glow;
    this.halfExtent = Math.ceil(radius + glow + 0.5);
    this.sprites = Array.from({ length: SUBPIXEL_STEPS * SUBPIXEL_STEPS }, (_, phase) =>
      this.createSprite(
        ((phase % SUBPIXEL_STEPS) + 0.5) / SUBPIXEL_STEPS,
        (Math.floor(phase / SUBPIXEL_STEPS) + 0.5) / SUBPIXEL_STEPS,
      ),
    );
  }

  /** Draws each point at the centre of its square of `grid`. */
  paint(raster: Raster, points: StridedArray, grid: GridTransform): void {
    const { pixels, width, height } = raster;
    const { color, halfExtent, sprites } = this;
    const { values } = points;
    for (let offset = 0; offset < 2 * points.count; offset += 2) {
      const x = grid.x + (values[offset] + 0.5) * grid.scale;
      const y = grid.y + (values[offset + 1] + 0.5) * grid.scale;
      if (x < -halfExtent || y < -halfExtent || x > width + halfExtent || y > height + halfExtent) continue;
      const column = Math.floor(x) | 0;
      const row = Math.floor(y) | 0;
      const sprite =
        sprites[(((y - row) * SUBPIXEL_STEPS) & 3) * SUBPIXEL_STEPS + (((x - column) * SUBPIXEL_STEPS) & 3)];
      if (column < halfExtent || row < halfExtent || column >= width - halfExtent || row >= height - halfExtent) {
        this.paintClipped(raster, sprite, column, row);
        continue;
      }
      for (let i = 0; i < sprite.length; i += 3) {
        const pixel = (Math.imul((row + sprite[i + 1]) | 0, width) + column + sprite[i]) | 0;
        const weight = sprite[i + 2];
        pixels[pixel] = weight === 256 ? color : blend(pixels[pixel], color, weight);
      }
    }
  }

  private paintClipped(raster: Raster, sprite: Int32Array, column: number, row: number): void {
    for (let i = 0; i < sprite.length; i += 3) {
      const x = column + sprite[i];
      const y = row + sprite[i + 1];
      raster.blendRect(x, y, x + 1, y + 1, this.color, sprite[i + 2]);
    }
  }

  private createSprite(centerX: number, centerY: number): Int32Array {
    const { radius, glow, halfExtent } = this;
    const sprite: number[] = [];
    for (let y = -halfExtent; y <= halfExtent; y++) {
      for (let x = -halfExtent; x <= halfExtent; x++) {
        const outside = Math.hypot(x + 0.5 - centerX, y + 0.5 - centerY) - radius;
        const halo = glow && 0.3 * clamp(1 - outside / glow, 0, 1) ** 2;
        const weight = Math.round(256 * clamp(0.5 - outside, halo, 1));
        if (weight > (glow ? 2 : 32)) sprite.push(x, y, weight);
      }
    }
    return Int32Array.from(sprite);
  }
}
