import { FrameError, type FrameReader } from './frame_reader.ts';

export interface Header {
  scene: number;
  requiresAck: boolean;
  frame: number;
  /** Milliseconds since 1970. */
  computedAt: number;
}

export function readHeader(reader: FrameReader): Header {
  const version = reader.u8();
  if (version !== 1) throw new FrameError(`the frame has version ${version}, not 1`);
  return { scene: reader.u8(), requiresAck: (reader.u16() & 1) === 1, frame: reader.u32(), computedAt: reader.f64() };
}
