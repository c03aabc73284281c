import type { Box } from '../protocol/types.ts';
import { blend } from './color.ts';

/**
 * A software framebuffer. For tens of thousands of cells and points it is several times faster than canvas paths, and
 * it aligns lines to device pixels.
 */
export class Raster {
  image = new ImageData(1, 1);
  pixels = new Int32Array(1);
  width = 1;
  height = 1;

  resize(width: number, height: number): void {
    if (width === this.width && height === this.height) return;
    this.image = new ImageData(width, height);
    this.pixels = new Int32Array(this.image.data.buffer);
    this.width = width;
    this.height = height;
  }

  /** The pixel boundary nearest to `x`, within the raster. */
  snapX(x: number): number {
    return x <= 0 ? 0 : x >= this.width ? this.width : (x + 0.5) | 0;
  }

  snapY(y: number): number {
    return y <= 0 ? 0 : y >= this.height ? this.height : (y + 0.5) | 0;
  }

  snap([x0, y0, x1, y1]: Box): Box {
    return [this.snapX(x0), this.snapY(y0), this.snapX(x1), this.snapY(y1)];
  }

  /** Fills what lies in `outer` but not in `hole`. */
  fillAround([x0, y0, x1, y1]: Box, [left, top, right, bottom]: Box, color: number): void {
    this.fill(x0, y0, x1, top, color);
    this.fill(x0, bottom, x1, y1, color);
    this.fill(x0, top, left, bottom, color);
    this.fill(right, top, x1, bottom, color);
  }

  fill(x0: number, y0: number, x1: number, y1: number, color: number): void {
    const { pixels, width } = this;
    const left = this.snapX(x0);
    const length = this.snapX(x1) - left;
    for (let y = this.snapY(y0), bottom = this.snapY(y1); y < bottom; y++) {
      const start = y * width + left;
      // A call of `fill` costs about as much as 30 stores.
      if (length > 32) pixels.fill(color, start, start + length);
      else for (let offset = start; offset < start + length; offset++) pixels[offset] = color;
    }
  }

  /** `weight` is the opacity, from 0 to 256. */
  blendRect(x0: number, y0: number, x1: number, y1: number, color: number, weight: number): void {
    const { pixels, width } = this;
    const left = this.snapX(x0);
    const right = this.snapX(x1);
    for (let y = this.snapY(y0), bottom = this.snapY(y1); y < bottom; y++) {
      for (let offset = y * width + left, end = y * width + right; offset < end; offset++) {
        pixels[offset] = blend(pixels[offset], color, weight);
      }
    }
  }
}
