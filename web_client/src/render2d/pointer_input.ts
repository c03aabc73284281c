import type { Query } from '../protocol/query.ts';
import type { Point } from '../protocol/types.ts';
import { distance } from '../util/math.ts';
import type { Camera } from './camera.ts';
import type { QueryEditor } from './query_editor.ts';
import {
  contains,
  getCenter,
  getHalfExtent,
  getResizeHandle,
  MIN_QUERY_SIZE,
  moveQuery,
  resizeQuery,
} from './query_shapes.ts';

// In CSS pixels.
const TAP_SLOP = 4;
const MOUSE_HIT_RADIUS = 12;
const TOUCH_HIT_RADIUS = 24;

/** The handlers of a drag gesture. */
interface Drag {
  cursor: string;
  move(from: Point, to: Point): void;
  tap?(pixel: Point): void;
}

const midpoint = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

function createDrag(pixel: Point, event: PointerEvent, camera: Camera, editor: QueryEditor): Drag {
  const { projection } = camera;
  const pan: Drag = { cursor: camera.zoom > 1 ? 'grab' : '', move: (from, to) => camera.panAndZoom(from, to) };
  if (!editor.query || editor.locked || event.button > 0) return pan;

  const { pixelRatio } = camera.canvasHost;
  const hitRadius = ((event.pointerType === 'mouse' ? MOUSE_HIT_RADIUS : TOUCH_HIT_RADIUS) * pixelRatio) / camera.scale;
  const start = camera.toWorld(pixel);
  const distanceToStart = (copy: Query) => distance(getCenter(copy), start);
  const [query] = projection.getWrappedCopies(editor.query).sort((a, b) => distanceToStart(a) - distanceToStart(b));
  const center = getCenter(query);
  const handle = getResizeHandle(projection, query);
  const applyDragOffset = (anchor: Point, to: Point): Point => {
    const [x, y] = camera.toWorld(to);
    return [anchor[0] + x - start[0], anchor[1] + y - start[1]];
  };
  const moveTo = (point: Point) => editor.edit(moveQuery(query, camera.constrainQueryCenter(point)));
  const moveToPixel = (pixel: Point) => moveTo(camera.toWorld(pixel));

  if (handle && distance(handle, start) < Math.min(hitRadius, distance(center, start))) {
    const minSize = (MIN_QUERY_SIZE * pixelRatio) / camera.scale;
    return {
      cursor: 'nwse-resize',
      move: (_, to) => editor.edit(resizeQuery(projection, query, applyDragOffset(handle, to), minSize)),
    };
  }
  // A query that fills the view is not draggable, so that panning stays possible.
  const fillsView = camera.zoom > 1 && 2 * Math.min(...getHalfExtent(query)) > camera.side / camera.zoom;
  if (!fillsView && (contains(projection, query, start) || distance(center, start) < hitRadius)) {
    return { cursor: 'move', move: (_, to) => moveTo(applyDragOffset(center, to)), tap: moveToPixel };
  }
  return camera.zoom > 1
    ? { ...pan, tap: moveToPixel }
    : { cursor: 'crosshair', move: (_, to) => moveToPixel(to), tap: moveToPixel };
}

/** Mouse, pen and touch: one pointer drags the query or pans, two pinch, the wheel zooms. */
export function listenToPointers(camera: Camera, editor: QueryEditor): void {
  const { canvasHost } = camera;
  const { canvas } = canvasHost;
  const pointers = new Map<number, Point>();
  let drag: Drag | undefined;
  let mayBeTap = false;

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    const pixel = canvasHost.getEventPixel(event);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixel);
    mayBeTap = pointers.size === 1;
    drag = mayBeTap ? createDrag(pixel, event, camera, editor) : undefined;
  };

  canvas.onpointermove = (event) => {
    const to = canvasHost.getEventPixel(event);
    const from = pointers.get(event.pointerId);
    if (!from) {
      canvas.style.cursor = createDrag(to, event, camera, editor).cursor;
      return;
    }
    if (mayBeTap && distance(from, to) < TAP_SLOP * canvasHost.pixelRatio) return;
    mayBeTap = false;
    pointers.set(event.pointerId, to);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      camera.panAndZoom(
        midpoint(from, other),
        midpoint(to, other),
        (distance(to, other) || 1) / (distance(from, other) || 1),
      );
    } else if (drag) drag.move(from, to);
    else camera.panAndZoom(from, to);
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (mayBeTap && event.type === 'pointerup') drag?.tap?.(canvasHost.getEventPixel(event));
    drag = undefined;
  };

  const zoomByWheel = (event: WheelEvent) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32);
    // A pinch on a touchpad arrives as a wheel with Ctrl, in much smaller steps.
    camera.zoomBy(2 ** (-pixels / (event.ctrlKey ? 80 : 300)), canvasHost.getEventPixel(event));
  };
  canvas.addEventListener('wheel', zoomByWheel, { passive: false });
}
