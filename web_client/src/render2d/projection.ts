import type { Query } from '../protocol/query.ts';
import type { Box, Point } from '../protocol/types.ts';
import { distance } from '../util/math.ts';

export type Circle = Extract<Query, { radius: number }>;

/**
 * Converts between camera coordinates (y down) and room coordinates, and measures distances. This base class is the
 * identity.
 */
export class Projection {
  toRoom(query: Query): Query {
    return query;
  }

  fromRoom(query: Query): Query {
    return query;
  }

  boxFromRoom(box: Box): Box {
    return box;
  }

  /** The `view` parameter for the `visible` box. Null is the whole world. */
  toRoomView(visible: Box): Box | null {
    return visible;
  }

  /** The copies of `query` to draw: more than one if the world wraps. */
  getWrappedCopies(query: Query): Query[] {
    return [query];
  }

  distance(a: Point, b: Point): number {
    return distance(a, b);
  }

  /** The lower right point of a circle's outline. */
  getOutlinePoint({ center: [x, y], radius }: Circle): Point {
    return [x + radius * Math.SQRT1_2, y + radius * Math.SQRT1_2];
  }

  getHalfWidth({ center, radius }: Circle, y: number): number {
    return Math.sqrt(Math.max(0, radius ** 2 - (y - center[1]) ** 2));
  }

  /** For a projection that distorts circles: the polylines of the outline within `visible`. */
  getOutlineLines?(circle: Circle, visible: Box): Point[][];

  /** For a world that wraps: its valid region. */
  get bounds(): Box | undefined {
    return undefined;
  }
}
