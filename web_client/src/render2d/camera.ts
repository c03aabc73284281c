import type { Box, Point } from '../protocol/types.ts';
import type { CanvasHost } from '../ui/canvas_host.ts';
import { Emitter } from '../util/emitter.ts';
import { clamp } from '../util/math.ts';
import { Projection } from './projection.ts';

/** A grid's origin and the side of one square on the canvas, in device pixels. */
export interface GridTransform {
  x: number;
  y: number;
  scale: number;
}

/** At this zoom a pixel is about one step of a 32-bit coordinate. */
export const MAX_ZOOM = 16384;
/** Zooming in and out again leaves a rounding error, which must not count as a zoom. */
const MIN_ZOOM = 1.001;
/** CSS pixels around the whole world, for its border. */
const MARGIN = 8;

/** Maps a square world to the canvas. Pixels are device pixels. */
export class Camera {
  readonly moved = new Emitter();
  projection = new Projection();
  maxZoom = MAX_ZOOM;
  zoom = 1;
  center: Point = [0, 0];
  /** The requested visible side, which may exceed a small world. Infinite for the whole world. */
  private chosenSpan = Infinity;
  readonly canvasHost: CanvasHost;
  private world: Box;

  constructor(canvasHost: CanvasHost, world: Box) {
    this.canvasHost = canvasHost;
    this.world = world;
    this.fit();
  }

  get side(): number {
    return this.world[2] - this.world[0];
  }

  /** Pixels for each world unit. */
  get scale(): number {
    const { width, height, pixelRatio } = this.canvasHost;
    return (Math.max(1, Math.min(width, height) - 2 * MARGIN * pixelRatio) * this.zoom) / this.side;
  }

  get centerPixel(): Point {
    return [this.canvasHost.width / 2, this.canvasHost.height / 2];
  }

  get visible(): Box {
    return [...this.toWorld([0, 0]), ...this.toWorld([this.canvasHost.width, this.canvasHost.height])];
  }

  /** The transform of the world as a grid of one square. */
  get worldTransform(): GridTransform {
    const [x, y] = this.toPixel([this.world[0], this.world[1]]);
    return { x, y, scale: this.scale * this.side };
  }

  toPixel([x, y]: Point): Point {
    const { center, scale, centerPixel } = this;
    return [centerPixel[0] + (x - center[0]) * scale, centerPixel[1] + (y - center[1]) * scale];
  }

  toPixels([x0, y0, x1, y1]: Box): Box {
    return [...this.toPixel([x0, y0]), ...this.toPixel([x1, y1])];
  }

  toWorld([x, y]: Point): Point {
    const { center, scale, centerPixel } = this;
    return [center[0] + (x - centerPixel[0]) / scale, center[1] + (y - centerPixel[1]) / scale];
  }

  /** Clamps a query's centre to the world. If the world spans all longitudes, x wraps instead. */
  constrainQueryCenter([x, y]: Point): Point {
    const { bounds } = this.projection;
    const period = bounds ? bounds[2] - bounds[0] : Infinity;
    return this.clampToWorld([period > this.side ? x : x - period * Math.floor((x - this.world[0]) / period), y]);
  }

  /** The nearest point that is at least `inset` inside the world. */
  private clampToWorld([x, y]: Point, inset = 0): Point {
    const [x0, y0, x1, y1] = this.world;
    return [clamp(x, x0 + inset, x1 - inset), clamp(y, y0 + inset, y1 - inset)];
  }

  lookAt(center: Point, zoom: number): void {
    this.chosenSpan = zoom < MIN_ZOOM ? Infinity : this.side / Math.min(zoom, this.maxZoom);
    this.setView(center, zoom);
  }

  /** Shows a square of side `span`, or the whole world while that is smaller. */
  showSpan(span: number, center = this.center): void {
    this.chosenSpan = span;
    this.setView(center, this.side / span);
  }

  /** Resizes the world from its origin. The scale is kept, and so is the view's centre relative to the world. */
  setSide(side: number): void {
    const growth = side / this.side;
    if (growth === 1) return;
    this.world = [0, 0, side, side];
    this.showSpan(this.chosenSpan, [this.center[0] * growth, this.center[1] * growth]);
  }

  fit(): void {
    this.lookAt(this.center, 1);
  }

  /** Moves the world point at pixel `from` to pixel `to`, and zooms around it by `factor`. */
  panAndZoom(from: Point, to: Point, factor = 1): void {
    const { centerPixel } = this;
    const anchor = this.toWorld(from);
    const zoom = clamp(this.zoom * factor, 1, this.maxZoom);
    const scale = (this.scale * zoom) / this.zoom;
    this.lookAt([anchor[0] - (to[0] - centerPixel[0]) / scale, anchor[1] - (to[1] - centerPixel[1]) / scale], zoom);
  }

  zoomBy(factor: number, around = this.centerPixel): void {
    this.panAndZoom(around, around, factor);
  }

  private setView(center: Point, zoom: number): void {
    this.zoom = zoom < MIN_ZOOM ? 1 : Math.min(zoom, this.maxZoom);
    this.center = this.clampToWorld(center, this.side / 2 / this.zoom);
    this.moved.emit();
  }
}
