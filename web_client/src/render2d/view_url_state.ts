import { readFragment, writeFragment } from '../client/url.ts';
import { throttle } from '../util/throttle.ts';
import type { Camera } from './camera.ts';

/** Safari allows 100 calls of `history.replaceState` in 30 s. */
const WRITE_INTERVAL_MS = 350;

/** Synchronizes the camera and `#view=X,Y,ZOOM` in both directions. */
export function syncViewWithUrl(camera: Camera, signal: AbortSignal): void {
  // If a scene starts zoomed in, zoom 1 must be written to the URL too.
  const startsUnzoomed = camera.zoom === 1;
  const read = () => {
    const numbers = readFragment('view')?.split(',').map(Number) ?? [];
    const [x, y, zoom] = numbers;
    if (numbers.length === 3 && numbers.every(Number.isFinite)) camera.lookAt([x, y], zoom);
  };
  const write = () => {
    if (signal.aborted) return;
    const { center, zoom, side } = camera;
    const decimals = Math.max(0, Math.ceil(Math.log10(zoom / side)) + 4);
    const numbers = [...center.map((value) => value.toFixed(decimals)), zoom.toPrecision(5)].map(Number);
    writeFragment('view', zoom === 1 && startsUnzoomed ? null : numbers.join());
  };
  read();
  camera.moved.listen(throttle(WRITE_INTERVAL_MS, write));
  addEventListener('hashchange', read, { signal });
  signal.addEventListener('abort', () => writeFragment('view', null));
}
