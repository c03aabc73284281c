import type { Point } from '../../protocol/types.ts';
import { hasShortcutKey } from '../../ui/dom.ts';
import type { CameraController } from './camera_controller.ts';
import type { MapPainter } from './map_painter.ts';

/** In units of the terrain's side. */
export const FLIGHT_STEP = 0.02;
const TURN_STEP = Math.PI / 36;
/** The rotation for a drag across the canvas's height, in radians. */
const DRAG_TURN = Math.PI / 3;
/** In CSS pixels. */
const CAMERA_HIT_RADIUS = 16;
const WHEEL_NOTCH = 100;

/** By physical key code, so that they work in any keyboard layout. */
const KEYS: Record<string, ((cameraController: CameraController) => void) | undefined> = {
  ArrowLeft: (cameraController) => cameraController.turn(-TURN_STEP, 0),
  ArrowRight: (cameraController) => cameraController.turn(TURN_STEP, 0),
  ArrowUp: (cameraController) => cameraController.turn(0, TURN_STEP),
  ArrowDown: (cameraController) => cameraController.turn(0, -TURN_STEP),
  KeyW: (cameraController) => cameraController.move(FLIGHT_STEP, 0, 0),
  KeyS: (cameraController) => cameraController.move(-FLIGHT_STEP, 0, 0),
  KeyA: (cameraController) => cameraController.move(0, -FLIGHT_STEP, 0),
  KeyD: (cameraController) => cameraController.move(0, FLIGHT_STEP, 0),
  KeyE: (cameraController) => cameraController.move(0, 0, FLIGHT_STEP / 2),
  KeyQ: (cameraController) => cameraController.move(0, 0, -FLIGHT_STEP / 2),
};

function addKeyboardInput(canvas: HTMLCanvasElement, cameraController: CameraController, signal?: AbortSignal): void {
  const onPress = (event: KeyboardEvent) => {
    const action = KEYS[event.code];
    if (!action || hasShortcutKey(event)) return;
    event.preventDefault();
    action(cameraController);
  };
  canvas.addEventListener('keydown', onPress, { signal });
}

/** Until `signal` aborts, a drag rotates the camera, and the wheel or a pinch moves it forward. */
export function addFirstPersonInput(
  canvas: HTMLCanvasElement,
  cameraController: CameraController,
  signal: AbortSignal,
): void {
  const pointers = new Map<number, Point>();
  const onPress = (event: PointerEvent) => {
    if (event.button > 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  };
  const onMove = ({ pointerId, clientX, clientY }: PointerEvent) => {
    const from = pointers.get(pointerId);
    if (!from) return;
    pointers.set(pointerId, [clientX, clientY]);
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    const { clientHeight } = canvas;
    if (other) {
      const getPinchDistance = (x: number, y: number) => Math.hypot(x - other[0], y - other[1]);
      cameraController.move(
        (0.4 * (getPinchDistance(clientX, clientY) - getPinchDistance(...from))) / clientHeight,
        0,
        0,
      );
    } else
      cameraController.turn(
        (DRAG_TURN * (from[0] - clientX)) / clientHeight,
        (DRAG_TURN * (clientY - from[1])) / clientHeight,
      );
  };
  const onRelease = (event: PointerEvent) => pointers.delete(event.pointerId);
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    const notches = event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? WHEEL_NOTCH : 3);
    cameraController.move(-FLIGHT_STEP * notches, 0, 0);
  };
  canvas.addEventListener('pointerdown', onPress, { signal });
  canvas.addEventListener('pointermove', onMove, { signal });
  canvas.addEventListener('pointerup', onRelease, { signal });
  canvas.addEventListener('pointercancel', onRelease, { signal });
  canvas.addEventListener('wheel', onWheel, { signal, passive: false });
  addKeyboardInput(canvas, cameraController, signal);
}

/** Dragging the camera's marker moves it. A press elsewhere turns the camera toward that position. */
export function addMapInput(map: MapPainter, cameraController: CameraController): void {
  const { canvasHost } = map;
  const { canvas } = canvasHost;
  let isDragging = false;
  const toMapPosition = (event: PointerEvent): Point => {
    const [x, y] = canvasHost.getEventPixel(event);
    return [(x - map.left) / map.span, (y - map.top) / map.span];
  };
  const isOverCamera = (event: PointerEvent) =>
    cameraController.isNear(...toMapPosition(event), (CAMERA_HIT_RADIUS * canvasHost.pixelRatio) / map.span);

  canvas.onpointerdown = (event) => {
    if (event.button > 0 || !event.isPrimary) return;
    canvas.setPointerCapture(event.pointerId);
    isDragging = isOverCamera(event);
    if (!isDragging) cameraController.lookToward(...toMapPosition(event));
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) canvas.style.cursor = isOverCamera(event) ? 'move' : 'crosshair';
    else if (!event.isPrimary) return;
    else if (isDragging) cameraController.moveTo(...toMapPosition(event));
    else cameraController.lookToward(...toMapPosition(event));
  };
  addKeyboardInput(canvas, cameraController);
}
