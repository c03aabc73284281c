import type { Point } from '../protocol/types.ts';
import { Emitter } from '../util/emitter.ts';
import { clamp } from '../util/math.ts';

const MAX_RATIO = 3;
const MAX_SIDE = 16384;
const RATIO_CHECK_MS = 300;

const getPixelRatio = () => Math.min(devicePixelRatio, MAX_RATIO);

/** Tracks a canvas's size in device pixels, across changes of layout and pixel ratio. */
export class CanvasHost {
  readonly resized = new Emitter();
  width = 1;
  height = 1;
  pixelRatio = 1;
  readonly canvas: HTMLCanvasElement;

  constructor(canvas: HTMLCanvasElement, signal: AbortSignal) {
    this.canvas = canvas;
    const observer = new ResizeObserver(([entry]) => this.measure(entry.devicePixelContentBoxSize?.[0]));
    observer.observe(canvas);
    // Polls, since no event reports every change of the pixel ratio in every browser.
    const timer = setInterval(() => this.pixelRatio === getPixelRatio() || this.measure(), RATIO_CHECK_MS);
    signal.addEventListener('abort', () => {
      observer.disconnect();
      clearInterval(timer);
    });
    this.measure();
  }

  /** Resizing clears a canvas, so call this just before drawing. */
  applySize(): void {
    const { canvas, width, height } = this;
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
  }

  getEventPixel({ clientX, clientY }: MouseEvent): Point {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [((clientX - left) * this.width) / width, ((clientY - top) * this.height) / height];
  }

  /** `snapped` is the browser's rounding of a fractional size. */
  private measure(snapped?: ResizeObserverSize): void {
    const { width, height } = this.canvas.getBoundingClientRect();
    this.pixelRatio = getPixelRatio();
    const toDevicePixels = (cssPixels: number, reported = 0) => {
      const exact = cssPixels * this.pixelRatio;
      return clamp(Math.abs(reported - exact) < 1 ? reported : Math.round(exact), 1, MAX_SIDE);
    };
    this.width = toDevicePixels(width, snapped?.inlineSize);
    this.height = toDevicePixels(height, snapped?.blockSize);
    this.resized.emit();
  }
}
