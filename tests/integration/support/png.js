import { PNG } from 'pngjs';

/** Calls `getPixel(x, y)`, from 0 to 255, in row-major order. `encoderOptions` are those of pngjs. */
export function encodeGrayPng(width, height, getPixel, encoderOptions = {}) {
  const data = Buffer.alloc(width * height).map((_, index) => getPixel(index % width, Math.floor(index / width)));
  const options = { colorType: 0, inputColorType: 0, inputHasAlpha: false, ...encoderOptions };
  return PNG.sync.write({ width, height, data }, options);
}
