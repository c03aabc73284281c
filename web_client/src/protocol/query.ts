import { FrameError, type FrameReader } from './frame_reader.ts';
import type { Box, Point, Shape } from './types.ts';

/** A query as a frame shows it. The radius of `nearest` is the distance to its farthest point. */
export type Query = { kind: 'box'; box: Box } | { kind: 'circle' | 'nearest'; center: Point; radius: number };

/** The form of a shape that is the value of one parameter, such as `query` of `view.set`: a box is a bare array. */
export const toShapeValue = (shape: Shape) => ('box' in shape ? shape.box : shape);

export function readQuery(reader: FrameReader): Query | null {
  const kind = reader.u8();
  if (kind === 0) return null;
  if (kind === 1) return { kind: 'box', box: [reader.f64(), reader.f64(), reader.f64(), reader.f64()] };
  if (kind > 3) throw new FrameError(`unknown kind of query ${kind}`);
  return { kind: kind === 2 ? 'circle' : 'nearest', center: [reader.f64(), reader.f64()], radius: reader.f64() };
}
