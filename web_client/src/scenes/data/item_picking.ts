import { Coalescer } from '../../client/coalescer.ts';
import type { Box, CallResult, Point } from '../../protocol/types.ts';
import { isStatic } from '../../render2d/animation_state.ts';
import { traceBox } from '../../render2d/paths.ts';
import type { PlanarView } from '../../render2d/planar_view.ts';
import { getCenter } from '../../render2d/query_shapes.ts';
import type { SceneHost } from '../../scene_api/scene.ts';
import { el, getElement } from '../../ui/dom.ts';
import { clamp, distance } from '../../util/math.ts';
import { throttle } from '../../util/throttle.ts';
import type { CameraFit } from './camera_fit.ts';
import { GeographicProjection } from './geographic_projection.ts';
import { formatPosition } from './units.ts';

// In CSS pixels.
const MOUSE_HIT_RADIUS = 12;
const TOUCH_HIT_RADIUS = 24;
const TAP_SLOP = 6;
const GAP = 12;

/** Of the displayed coordinates, as a fraction of the visible side. */
const PRECISION = 1e-6;
const REQUEST_INTERVAL_MS = 60;
/** The nearest on the globe need not be the nearest on the screen, and boxes overlap. */
const CANDIDATE_COUNT = 8;

interface Item {
  id: string | number;
  coordinates: Point | Box;
  /** In the camera's coordinates. */
  box: Box;
}

const toBox = ([x0, y0, x1 = x0, y1 = y0]: number[]): Box => [x0, y0, x1, y1];
const getArea = ({ box }: Item) => (box[2] - box[0]) * (box[3] - box[1]);

/** Shows a tooltip for the item under the mouse, under a tap, or at the centre of a query moved by keyboard. */
export function mountItemPicking(
  host: SceneHost,
  { camera, editor, frameState }: PlanarView,
  cameraFit: CameraFit,
): void {
  const { room, stream, canvasHost, signal } = host;
  const name = el('bdi');
  const position = el('small');
  const tooltip = el(
    'div',
    { class: 'item-tooltip', role: 'tooltip', 'aria-live': 'polite', hidden: '' },
    name,
    position,
  );
  let pointer: { pixel: Point; hitRadius: number } | undefined;
  let pressedAt: Point = [0, 0];
  let item: Item | undefined;

  const show = (next?: Item) => {
    if (JSON.stringify(next) === JSON.stringify(item)) return;
    item = next;
    tooltip.hidden = !item;
    stream.requestDraw();
    if (!item) return;
    const { id, coordinates } = item;
    const corners = [coordinates.slice(0, 2), coordinates.slice(2)].filter(({ length }) => length) as Point[];
    name.textContent = String(id);
    const { projection } = cameraFit;
    const step = projection.lengthToRoom(PRECISION / camera.zoom);
    position.textContent = corners
      .map((point) => formatPosition(point, projection instanceof GeographicProjection, step))
      .join('\n');
  };

  const selectItem = (
    { ids, places = [] }: CallResult<'query.nearest'>,
    { pixel, hitRadius }: NonNullable<typeof pointer>,
  ) => {
    const { projection } = cameraFit;
    const point = camera.toWorld(pixel);
    const getDistance = ({ box }: Item) =>
      distance(point, [clamp(point[0], box[0], box[2]), clamp(point[1], box[1], box[3])]);
    return ids
      .flatMap((id, i) =>
        projection
          .getWrappedCopies({ kind: 'box', box: projection.boxFromRoom(toBox(places[i])) })
          .flatMap((copy) => (copy.kind === 'box' ? [{ id, coordinates: places[i], box: copy.box }] : [])),
      )
      .filter((candidate) => getDistance(candidate) * camera.scale <= hitRadius * canvasHost.pixelRatio)
      .sort((a, b) => getDistance(a) - getDistance(b) || getArea(a) - getArea(b))[0];
  };

  const requests = new Coalescer<object>(async () => {
    const requestedPointer = pointer;
    // A frozen frame is older than any reply.
    if (!requestedPointer || frameState.frozen || signal.aborted) return show();
    const nearest = cameraFit.projection.toRoom({
      kind: 'nearest',
      center: camera.toWorld(requestedPointer.pixel),
      radius: 0,
    });
    const reply = await room.socket
      .call('query.nearest', { point: getCenter(nearest), k: CANDIDATE_COUNT })
      .catch(() => {});
    show(reply?.places && pointer && selectItem(reply, requestedPointer));
  });
  const requestPick = throttle(REQUEST_INTERVAL_MS, () => requests.push({}));
  const setPointer = (pixel?: Point, hitRadius = MOUSE_HIT_RADIUS) => {
    pointer = pixel && { pixel, hitRadius };
    if (pointer) requestPick();
    else show();
  };

  const { canvas } = canvasHost;
  canvas.addEventListener('pointermove', (event) => {
    if (!event.buttons) setPointer(canvasHost.getEventPixel(event));
    else if (distance(pressedAt, canvasHost.getEventPixel(event)) > TAP_SLOP * canvasHost.pixelRatio) setPointer();
  });
  canvas.addEventListener('pointerdown', (event) => {
    pressedAt = canvasHost.getEventPixel(event);
  });
  canvas.addEventListener('pointerup', (event) => {
    const isTap = distance(pressedAt, canvasHost.getEventPixel(event)) <= TAP_SLOP * canvasHost.pixelRatio;
    if (isTap) setPointer(pressedAt, event.pointerType === 'touch' ? TOUCH_HIT_RADIUS : MOUSE_HIT_RADIUS);
  });
  canvas.addEventListener('pointerleave', (event) => event.pointerType === 'touch' || setPointer());
  canvas.addEventListener('keyup', ({ key }) => {
    if (key === 'Escape') setPointer();
    else if (key.startsWith('Arrow') && editor.query)
      setPointer(camera.toPixel(getCenter(editor.query)), TOUCH_HIT_RADIUS);
  });
  camera.moved.listen(() => setPointer());
  frameState.received.listen(() => pointer && room.description && !isStatic(room.description) && requestPick());

  frameState.overlays.add((context) => {
    if (!item) return;
    const { pixelRatio, width, height } = canvasHost;
    const [left, top, right, bottom] = camera.toPixels(item.box);
    const isDot = Math.max(right - left, bottom - top) < GAP * pixelRatio;
    const [x, y] = isDot || !pointer ? [(left + right) / 2, (top + bottom) / 2] : pointer.pixel;
    context.beginPath();
    if (isDot) context.arc(x, y, 8 * pixelRatio, 0, 2 * Math.PI);
    else traceBox(context, camera, item.box);
    context.strokeStyle = '#fff';
    context.lineWidth = 2 * pixelRatio;
    context.stroke();

    const above = y / pixelRatio - GAP - tooltip.offsetHeight;
    const below = Math.min(y / pixelRatio + GAP, height / pixelRatio - tooltip.offsetHeight);
    tooltip.style.left = `${clamp(x / pixelRatio - tooltip.offsetWidth / 2, 0, width / pixelRatio - tooltip.offsetWidth)}px`;
    tooltip.style.top = `${above < 0 ? below : above}px`;
  });
  getElement('stage').append(tooltip);
  signal.addEventListener('abort', () => tooltip.remove());
}
