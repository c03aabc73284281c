import type { Point } from '../protocol/types.ts';
import { hasShortcutKey } from '../ui/dom.ts';
import type { Camera } from './camera.ts';
import type { QueryEditor } from './query_editor.ts';
import { createQuery, getCenter, getHalfExtent, MIN_QUERY_SIZE, moveQuery } from './query_shapes.ts';

const ARROWS: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** By physical key code, so that they work in any keyboard layout. */
const PAN_KEYS: Record<string, Point> = { KeyA: [-1, 0], KeyD: [1, 0], KeyW: [0, -1], KeyS: [0, 1] };
const ZOOM_KEYS: Record<string, number> = { '+': Math.SQRT2, '=': Math.SQRT2, '-': Math.SQRT1_2, '0': 0 };

// As fractions of the visible side.
const QUERY_STEP = 0.02;
const PAN_STEP = 0.1;

function pan(camera: Camera, [dx, dy]: Point): void {
  const step = (PAN_STEP * camera.side) / camera.zoom;
  camera.lookAt([camera.center[0] + dx * step, camera.center[1] + dy * step], camera.zoom);
}

function handleArrowKey(camera: Camera, editor: QueryEditor, [dx, dy]: Point, resize: boolean): void {
  const { query } = editor;
  const step = (QUERY_STEP * camera.side) / camera.zoom;
  if (!query || editor.locked) pan(camera, [dx, dy]);
  else if (!resize) {
    const [x, y] = getCenter(query);
    editor.edit(moveQuery(query, camera.constrainQueryCenter([x + dx * step, y + dy * step])));
  } else if (query.kind === 'nearest') editor.setK(editor.k + dx - dy);
  else {
    const minHalfExtent = (MIN_QUERY_SIZE * camera.canvasHost.pixelRatio) / camera.scale / 2;
    const grow = (halfExtent: number, steps: number) => Math.max(minHalfExtent, halfExtent + (steps * step) / 2);
    const [halfWidth, halfHeight] = getHalfExtent(query);
    const halfExtent: Point = [grow(halfWidth, query.kind === 'box' ? dx : dx - dy), grow(halfHeight, -dy)];
    editor.edit(createQuery(query.kind, getCenter(query), halfExtent));
  }
}

export function listenToKeys(camera: Camera, editor: QueryEditor): void {
  camera.canvasHost.canvas.onkeydown = (event) => {
    if (hasShortcutKey(event)) return;
    if (event.key in ARROWS) handleArrowKey(camera, editor, ARROWS[event.key], event.shiftKey);
    else if (event.code in PAN_KEYS) pan(camera, PAN_KEYS[event.code]);
    else if (event.key in ZOOM_KEYS) camera.zoomBy(ZOOM_KEYS[event.key]);
    else return;
    event.preventDefault();
  };
}
