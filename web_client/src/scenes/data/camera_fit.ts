import type { Box, Description, Point } from '../../protocol/types.ts';
import type { Camera } from '../../render2d/camera.ts';
import { CartesianProjection } from './cartesian_projection.ts';
import { GeographicProjection } from './geographic_projection.ts';

/** The fraction of the canvas that the data's extent fills in the initial view. */
const FILL_FRACTION = 0.9;
/** The same for `data.core`, with a margin for the items just outside it. */
const CORE_FILL_FRACTION = 0.8;
/** The initial view excludes outliers if that increases the zoom by more than this factor. */
const MIN_CORE_GAIN = 2;
/** Below this zoom, the initial view shows the whole world with its border. */
const MIN_INITIAL_ZOOM = 1.2;

/** Greater than in the simulated scenes. At this zoom a pixel still spans several squares of the finest level. */
const MAX_ZOOM = 2 ** 26;

const createProjection = (world: Box, geographic = false) =>
  new (geographic ? GeographicProjection : CartesianProjection)(world);

/** The centre and zoom at which `box`, in room coordinates, fills `fillFraction` of the canvas. */
function computeView({ projection, canvasHost: { width, height } }: Camera, box: Box, fillFraction: number) {
  const [x0, y0, x1, y1] = projection.boxFromRoom(box);
  const zoom = (fillFraction * Math.min(width / (x1 - x0), height / (y1 - y0))) / Math.min(width, height);
  const center: Point = [(x0 + x1) / 2, (y0 + y1) / 2];
  return { center, zoom: Number.isFinite(zoom) ? zoom : 1 };
}

/** Fits the camera to each new file, and keeps the view stable when the world grows. */
export class CameraFit {
  projection = new CartesianProjection([0, 0, 1, 1]);

  /** Live items move, so their view is the whole world. */
  fit(camera: Camera, { world, geographic, data }: Description): void {
    camera.projection = this.projection = createProjection(world, geographic);
    camera.maxZoom = MAX_ZOOM;
    const extent = (data?.source === 'file' && data.extent) || world;
    const fullView = computeView(camera, extent, FILL_FRACTION);
    const coreView = computeView(camera, data?.core ?? extent, CORE_FILL_FRACTION);
    const { center, zoom } = coreView.zoom > MIN_CORE_GAIN * fullView.zoom ? coreView : fullView;
    camera.lookAt(center, zoom > MIN_INITIAL_ZOOM && data?.source === 'file' ? zoom : 1);
  }

  hasWorld(world: Box, geographic = false): boolean {
    return (
      String(world) === String(this.projection.world) && geographic === this.projection instanceof GeographicProjection
    );
  }

  /** A view of the whole world stays at zoom 1. Any other keeps its centre and size in room coordinates. */
  setWorld(camera: Camera, world: Box, geographic: boolean): void {
    if (this.hasWorld(world, geographic)) return;
    const previous = this.projection;
    const projection = createProjection(world, geographic);
    camera.projection = this.projection = projection;
    const span = projection.lengthFromRoom(previous.lengthToRoom(1 / camera.zoom));
    camera.lookAt(projection.pointFromRoom(previous.pointToRoom(camera.center)), camera.zoom > 1 ? 1 / span : 1);
  }
}
