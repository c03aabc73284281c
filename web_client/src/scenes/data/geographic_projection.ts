import type { Query } from '../../protocol/query.ts';
import type { Box, Point } from '../../protocol/types.ts';
import type { Circle } from '../../render2d/projection.ts';
import { getCenter, moveQuery } from '../../render2d/query_shapes.ts';
import { clamp } from '../../util/math.ts';
import { CartesianProjection } from './cartesian_projection.ts';

const RADIANS = Math.PI / 180;
export const METRES_PER_DEGREE = 6_371_008.8 * RADIANS;
const OUTLINE_STEPS = 96;

const cos = (degrees: number) => Math.cos(degrees * RADIANS);
const sin = (degrees: number) => Math.sin(degrees * RADIANS);
const haversine = (degrees: number) => sin(degrees / 2) ** 2;
const fromHaversine = (value: number) => (2 * Math.asin(Math.sqrt(clamp(value, 0, 1)))) / RADIANS;
const wrapLongitude = (longitude: number) => longitude - 360 * Math.round(longitude / 360);

/**
 * The equirectangular projection. Lengths are great-circle arcs. A box that crosses the antimeridian has x0 > x1 in
 * room coordinates, and extends past 180 in camera coordinates.
 */
export class GeographicProjection extends CartesianProjection {
  override get bounds(): Box {
    return this.boxFromRoom([-180, -90, 180, 90]);
  }

  override boxFromRoom([x0, y0, x1, y1]: Box): Box {
    return super.boxFromRoom([x0, y0, x0 > x1 ? x1 + 360 : x1, y1]);
  }

  override toRoom(query: Query): Query {
    if (query.kind !== 'box') {
      const [longitude, latitude] = this.toLonLat(query.center);
      return {
        kind: query.kind,
        center: [wrapLongitude(longitude), latitude],
        radius: this.getArcDegrees(query) * METRES_PER_DEGREE,
      };
    }
    const [x0, y0, x1, y1] = this.boxToRoom(query.box);
    return { kind: 'box', box: x1 - x0 >= 360 ? [-180, y0, 180, y1] : [wrapLongitude(x0), y0, wrapLongitude(x1), y1] };
  }

  override fromRoom(query: Query): Query {
    // The server has already wrapped a box's longitudes into ±180.
    if (query.kind === 'box') return super.fromRoom(query);
    const center: Point = [wrapLongitude(query.center[0]), query.center[1]];
    return super.fromRoom({ kind: query.kind, center, radius: query.radius / METRES_PER_DEGREE });
  }

  override getWrappedCopies(query: Query): Query[] {
    const [x, y] = getCenter(query);
    const period = this.lengthFromRoom(360);
    return [query, moveQuery(query, [x - period, y]), moveQuery(query, [x + period, y])];
  }

  override distance(a: Point, b: Point): number {
    const [[x0, y0], [x1, y1]] = [this.toLonLat(a), this.toLonLat(b)];
    return this.lengthFromRoom(fromHaversine(haversine(y1 - y0) + cos(y0) * cos(y1) * haversine(x1 - x0)));
  }

  override getOutlinePoint(circle: Circle): Point {
    const [, latitude] = this.toLonLat(circle.center);
    const arc = this.getArcDegrees(circle);
    // The destination of a great-circle arc with an initial bearing of south-east.
    const sine = sin(latitude) * cos(arc) - cos(latitude) * sin(arc) * Math.SQRT1_2;
    const [, y] = this.pointFromRoom([0, Math.asin(clamp(sine, -1, 1)) / RADIANS]);
    return [circle.center[0] + this.getHalfWidth(circle, y), y];
  }

  override getHalfWidth(circle: Circle, y: number): number {
    const [, center] = this.toLonLat(circle.center);
    const [, latitude] = this.toLonLat([0, y]);
    const remainder = haversine(this.getArcDegrees(circle)) - haversine(latitude - center);
    return this.lengthFromRoom(fromHaversine(remainder / (cos(center) * cos(latitude))));
  }

  /** The west and east halves. Around a pole they end 180° from the centre, and so join those of the next copy. */
  override getOutlineLines(circle: Circle, visible: Box): Point[][] {
    const [, center] = this.toLonLat(circle.center);
    const arc = this.getArcDegrees(circle);
    const getEndRow = (latitude: number) => {
      const isPastPole = Math.abs(latitude) > 90;
      const [, y] = this.pointFromRoom([0, isPastPole ? Math.sign(latitude) * 180 - latitude : latitude]);
      return { y, halfWidth: isPastPole ? this.lengthFromRoom(180) : 0 };
    };
    const getRow = (y: number) => ({ y, halfWidth: this.getHalfWidth(circle, y) });
    const [north, south] = [getEndRow(center + arc), getEndRow(center - arc)];
    if (south.y < visible[1] || north.y > visible[3]) return [];
    const top = north.y < visible[1] ? getRow(visible[1]) : north;
    const bottom = south.y > visible[3] ? getRow(visible[3]) : south;
    // Sampled more densely toward the ends, where the outline is nearly horizontal.
    const between = Array.from({ length: OUTLINE_STEPS - 1 }, (_, i) =>
      getRow(top.y + (bottom.y - top.y) * haversine((180 * (i + 1)) / OUTLINE_STEPS)),
    );
    const rows = [top, ...between, bottom];
    return [-1, 1].map((side) => rows.map(({ y, halfWidth }): Point => [circle.center[0] + side * halfWidth, y]));
  }

  /** The world's square extends past the poles, so the latitude is clamped to ±90. */
  private toLonLat(point: Point): Point {
    const [longitude, latitude] = this.pointToRoom(point);
    return [longitude, clamp(latitude, -90, 90)];
  }

  /** The radius in degrees. */
  private getArcDegrees({ radius }: Circle): number {
    return Math.min(180, this.lengthToRoom(radius));
  }
}
