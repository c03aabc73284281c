import type { Query } from '../protocol/query.ts';
import type { Box, Point, Shape } from '../protocol/types.ts';
import type { Projection } from './projection.ts';

export type QueryKind = Query['kind'];

/** In CSS pixels. */
export const MIN_QUERY_SIZE = 8;

/** Half the width and height of a new query, as fractions of the visible side. */
const DEFAULT_HALF_EXTENT: Record<QueryKind, Point> = { box: [0.13, 0.1], circle: [0.12, 0.12], nearest: [0, 0] };

export function getCenter(query: Query): Point {
  if (query.kind !== 'box') return query.center;
  const [x0, y0, x1, y1] = query.box;
  return [(x0 + x1) / 2, (y0 + y1) / 2];
}

/** Half the width and half the height. */
export function getHalfExtent(query: Query): Point {
  if (query.kind !== 'box') return [query.radius, query.radius];
  const [x0, y0, x1, y1] = query.box;
  return [(x1 - x0) / 2, (y1 - y0) / 2];
}

export function createQuery(kind: QueryKind, center: Point, [halfWidth, halfHeight]: Point): Query {
  const [x, y] = center;
  if (kind !== 'box') return { kind, center, radius: halfWidth };
  return { kind, box: [x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight] };
}

export function createDefaultQuery(kind: QueryKind, center: Point, sideInView: number): Query {
  const [halfWidth, halfHeight] = DEFAULT_HALF_EXTENT[kind];
  return createQuery(kind, center, [halfWidth * sideInView, halfHeight * sideInView]);
}

export function moveQuery(query: Query, center: Point): Query {
  return createQuery(query.kind, center, getHalfExtent(query));
}

export function boxContains([x0, y0, x1, y1]: Box, [x, y]: Point): boolean {
  return x >= x0 && x <= x1 && y >= y0 && y <= y1;
}

export function contains(projection: Projection, query: Query, point: Point): boolean {
  return query.kind === 'box'
    ? boxContains(query.box, point)
    : projection.distance(query.center, point) <= query.radius;
}

/** Null for `nearest`, whose size follows from k. */
export function getResizeHandle(projection: Projection, query: Query): Point | null {
  if (query.kind === 'box') return [query.box[2], query.box[3]];
  return query.kind === 'circle' ? projection.getOutlinePoint(query) : null;
}

export function resizeQuery(projection: Projection, query: Query, handle: Point, minSize: number): Query {
  if (query.kind !== 'box')
    return { ...query, radius: Math.max(minSize / 2, projection.distance(query.center, handle)) };
  const [x0, y0] = query.box;
  return { kind: 'box', box: [x0, y0, Math.max(x0 + minSize, handle[0]), Math.max(y0 + minSize, handle[1])] };
}

export function toShape(query: Query, k: number): Shape {
  if (query.kind === 'box') return { box: query.box };
  return query.kind === 'circle' ? { center: query.center, radius: query.radius } : { point: query.center, k };
}
