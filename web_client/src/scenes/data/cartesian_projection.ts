import type { Query } from '../../protocol/query.ts';
import type { Box, Point } from '../../protocol/types.ts';
import { Projection } from '../../render2d/projection.ts';
import { clamp } from '../../util/math.ts';

/** In multiples of the world's side. Coordinates are clamped to it, so that later arithmetic cannot overflow. */
const MAX_COORDINATE = 1e9;

const clampToFinite = (value: number) => clamp(value, -Number.MAX_VALUE, Number.MAX_VALUE);

/** Maps a world of any magnitude, with y up, to the camera's unit square. */
export class CartesianProjection extends Projection {
  /** 0.5 if the world's side would overflow a double, else 1. */
  private readonly prescale: number;
  private readonly width: number;
  private readonly height: number;
  readonly world: Box;

  constructor(world: Box) {
    super();
    this.world = world;
    const [x0, y0, x1, y1] = world;
    this.prescale = Number.isFinite(x1 - x0) && Number.isFinite(y1 - y0) ? 1 : 0.5;
    this.width = x1 * this.prescale - x0 * this.prescale;
    this.height = y1 * this.prescale - y0 * this.prescale;
  }

  pointToRoom([x, y]: Point): Point {
    const { world, prescale } = this;
    return [
      clampToFinite((world[0] * prescale + x * this.width) / prescale),
      clampToFinite((world[3] * prescale - y * this.height) / prescale),
    ];
  }

  pointFromRoom([x, y]: Point): Point {
    const { world, prescale } = this;
    return [
      clamp((x * prescale - world[0] * prescale) / this.width, -MAX_COORDINATE, MAX_COORDINATE),
      clamp((world[3] * prescale - y * prescale) / this.height, -MAX_COORDINATE, MAX_COORDINATE),
    ];
  }

  boxToRoom([left, top, right, bottom]: Box): Box {
    return [...this.pointToRoom([left, bottom]), ...this.pointToRoom([right, top])];
  }

  override boxFromRoom([x0, y0, x1, y1]: Box): Box {
    return [...this.pointFromRoom([x0, y1]), ...this.pointFromRoom([x1, y0])];
  }

  lengthToRoom(length: number): number {
    return clampToFinite((length * this.width) / this.prescale);
  }

  lengthFromRoom(length: number): number {
    return Math.min(MAX_COORDINATE, (length * this.prescale) / this.width);
  }

  override toRoom(query: Query): Query {
    if (query.kind === 'box') return { kind: 'box', box: this.boxToRoom(query.box) };
    return { kind: query.kind, center: this.pointToRoom(query.center), radius: this.lengthToRoom(query.radius) };
  }

  override fromRoom(query: Query): Query {
    if (query.kind === 'box') return { kind: 'box', box: this.boxFromRoom(query.box) };
    return { kind: query.kind, center: this.pointFromRoom(query.center), radius: this.lengthFromRoom(query.radius) };
  }

  override toRoomView(visible: Box): Box | null {
    const view = this.boxToRoom(visible);
    // Far from the origin, both edges of a deep zoom can round to the same double.
    return view[0] < view[2] && view[1] < view[3] ? view : null;
  }
}
