import type { Box } from '../protocol/types.ts';
import { clamp } from '../util/math.ts';
import type { Camera } from './camera.ts';

/** Adds `box` to `path`, rounded to pixels and clamped to a margin around the canvas. */
export function traceBox(path: CanvasPath, camera: Camera, box: Box): void {
  const span = camera.canvasHost.width + camera.canvasHost.height;
  const [x0, y0, x1, y1] = camera.toPixels(box).map((value) => Math.round(clamp(value, -span, span)));
  path.rect(x0, y0, x1 - x0, y1 - y0);
}

/** Clips later drawing to the projection's `bounds`, if it has any. */
export function clipToBounds(context: CanvasRenderingContext2D, camera: Camera): void {
  if (!camera.projection.bounds) return;
  context.beginPath();
  traceBox(context, camera, camera.projection.bounds);
  context.clip();
}
