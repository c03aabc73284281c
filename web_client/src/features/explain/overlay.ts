import type { Box } from '../../protocol/types.ts';
import type { Camera } from '../../render2d/camera.ts';
import { clipToBounds, traceBox } from '../../render2d/paths.ts';
import { getCenter } from '../../render2d/query_shapes.ts';
import type { TraversalStep, Verdict } from './traversal.ts';

const COLORS: Record<Verdict, string> = { skip: '#ff8fa3', descend: '#45dcf0', open: '#fff3b0' };
/** In CSS pixels. A smaller cell is marked with a ring. */
const MIN_VISIBLE_SIDE = 14;

function createPath(camera: Camera, steps: TraversalStep[], verdict: Verdict): Path2D {
  const path = new Path2D();
  for (const step of steps)
    if (step.verdict === verdict) traceBox(path, camera, camera.projection.boxFromRoom(step.cell));
  return path;
}

/** The frame shows the finished query, so this desaturates the cells that `steps` has not opened yet. */
function drawProgress(context: CanvasRenderingContext2D, camera: Camera, steps: TraversalStep[]): void {
  const opened = createPath(camera, steps, 'open');
  const skipped = createPath(camera, steps, 'skip');
  const unopened = new Path2D(opened);
  traceBox(unopened, camera, camera.projection.boxFromRoom(steps[0].cell));
  context.globalCompositeOperation = 'color';
  context.fillStyle = '#3f5078';
  context.fill(unopened, 'evenodd');
  context.globalCompositeOperation = 'source-over';
  context.fillStyle = '#060a16b8';
  context.fill(skipped);
  context.lineWidth = camera.canvasHost.pixelRatio;
  context.strokeStyle = '#9aabd040';
  context.stroke(skipped);
  context.strokeStyle = '#fff3b070';
  context.stroke(opened);
}

function drawCurrent(context: CanvasRenderingContext2D, camera: Camera, { cell, verdict, reach }: TraversalStep): void {
  const { pixelRatio } = camera.canvasHost;
  const box = camera.projection.boxFromRoom(cell);
  context.strokeStyle = COLORS[verdict];
  if (reach) {
    const edges = reach.map((edge, i) => edge ?? (i < 2 ? -Number.MAX_VALUE : Number.MAX_VALUE));
    context.beginPath();
    traceBox(context, camera, camera.projection.boxFromRoom(edges as Box));
    context.setLineDash([2 * pixelRatio, 3 * pixelRatio]);
    context.lineWidth = 1.5 * pixelRatio;
    context.stroke();
    context.setLineDash([]);
  }
  const [left, top, right, bottom] = camera.toPixels(box);
  const [x, y] = camera.toPixel(getCenter({ kind: 'box', box }));
  context.beginPath();
  traceBox(context, camera, box);
  context.fillStyle = `${COLORS[verdict]}1c`;
  context.fill();
  context.lineWidth = 3 * pixelRatio;
  context.stroke();

  context.beginPath();
  if (right - left < MIN_VISIBLE_SIDE * pixelRatio) context.arc(x, y, MIN_VISIBLE_SIDE * pixelRatio, 0, 2 * Math.PI);
  else if (verdict === 'descend') {
    context.moveTo(left, y);
    context.lineTo(right, y);
    context.moveTo(x, top);
    context.lineTo(x, bottom);
  }
  context.lineWidth = 1.5 * pixelRatio;
  context.stroke();
}

/** Draws the traversal up to the last of `steps`. */
export function drawTraversal(context: CanvasRenderingContext2D, camera: Camera, steps: TraversalStep[]): void {
  if (!steps.length) return;
  context.save();
  clipToBounds(context, camera);
  drawProgress(context, camera, steps);
  context.restore();
  context.save();
  drawCurrent(context, camera, steps[steps.length - 1]);
  context.restore();
}
