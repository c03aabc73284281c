import type { Query } from '../protocol/query.ts';
import type { Point } from '../protocol/types.ts';
import { clamp, distance } from '../util/math.ts';
import type { Camera } from './camera.ts';
import { clipToBounds, traceBox } from './paths.ts';
import { getCenter, getResizeHandle } from './query_shapes.ts';

const YELLOW = '#ffd54a';
const SHADOW = '#0a1020';

// The browser computes dashes off screen too, and a zoomed-in outline is millions of pixels long.
function traceVisiblePart(context: CanvasRenderingContext2D, camera: Camera, query: Query): void {
  const span = camera.canvasHost.width + camera.canvasHost.height;
  if (query.kind === 'box') {
    traceBox(context, camera, query.box);
    return;
  }
  if (camera.projection.getOutlineLines) {
    for (const line of camera.projection.getOutlineLines(query, camera.visible)) {
      for (const [i, point] of line.entries()) {
        const [x, y] = camera.toPixel(point);
        context[i ? 'lineTo' : 'moveTo'](clamp(x, -span, span), y);
      }
    }
    return;
  }
  const [x, y] = camera.toPixel(query.center);
  const radius = query.radius * camera.scale;
  const { centerPixel } = camera;
  if (Math.abs(distance([x, y], centerPixel) - radius) > span) return;
  const isHuge = radius > 2 * span;
  const viewAngle = isHuge ? Math.atan2(centerPixel[1] - y, centerPixel[0] - x) : 0;
  const halfAngle = isHuge ? span / radius : Math.PI;
  context.arc(x, y, radius, viewAngle - halfAngle, viewAngle + halfAngle);
}

/** A dark edge keeps the line legible on bright density. */
function strokeWithEdge(context: CanvasRenderingContext2D, ratio: number): void {
  const width = 2 * Math.max(1, Math.round(0.8 * ratio));
  context.strokeStyle = `${SHADOW}90`;
  context.lineWidth = width + 2 * ratio;
  context.stroke();
  context.strokeStyle = YELLOW;
  context.lineWidth = width;
  context.stroke();
}

function drawCrosshair(context: CanvasRenderingContext2D, [x, y]: Point, ratio: number): void {
  const arm = 6 * ratio;
  context.moveTo(x - arm, y);
  context.lineTo(x + arm, y);
  context.moveTo(x, y - arm);
  context.lineTo(x, y + arm);
  strokeWithEdge(context, ratio);
}

function drawHandle(context: CanvasRenderingContext2D, [x, y]: Point, ratio: number): void {
  context.arc(x, y, 4.5 * ratio, 0, 2 * Math.PI);
  context.fillStyle = SHADOW;
  context.fill();
  strokeWithEdge(context, ratio);
}

export function drawQueryOutline(context: CanvasRenderingContext2D, camera: Camera, query: Query): void {
  const { projection, canvasHost } = camera;
  const { pixelRatio } = canvasHost;
  const copies = projection.getWrappedCopies(query);
  context.save();
  clipToBounds(context, camera);
  context.beginPath();
  for (const copy of copies) traceVisiblePart(context, camera, copy);
  context.setLineDash([7 * pixelRatio, 5 * pixelRatio]);
  strokeWithEdge(context, pixelRatio);
  context.restore();

  for (const copy of copies) {
    const handle = getResizeHandle(projection, copy);
    const mark = handle ?? getCenter(copy);
    if (projection.bounds && (mark[0] < projection.bounds[0] || mark[0] > projection.bounds[2])) continue;
    context.beginPath();
    (handle ? drawHandle : drawCrosshair)(context, camera.toPixel(mark), pixelRatio);
  }
}
