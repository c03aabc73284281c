import { FrameError, type FrameReader } from '../../protocol/frame_reader.ts';
import { PointsDecoder, type PointsFrame } from '../../protocol/points_frame.ts';
import type { Box } from '../../protocol/types.ts';
import { BoxesDecoder, type BoxesFrame } from '../boxes/decode.ts';

export type DataFrame = (PointsFrame | BoxesFrame) & {
  geographic: boolean;
  world: Box;
  /** Null unless the data is a time series. */
  time: number | null;
};

/** Frames share storage: each is valid until the next call of `decode`. */
export class DataDecoder {
  private readonly points = new PointsDecoder();
  private readonly boxes = new BoxesDecoder();

  decode(body: FrameReader): DataFrame {
    const flags = body.u8();
    const world: Box = [body.f64(), body.f64(), body.f64(), body.f64()];
    if (!(world.every(Number.isFinite) && world[0] < world[2] && world[1] < world[3])) {
      throw new FrameError(`world must be a finite, non-empty box, got [${world}]`);
    }
    const time = flags & 4 ? body.f64() : null;
    return { ...(flags & 1 ? this.boxes : this.points).decode(body), geographic: (flags & 2) !== 0, world, time };
  }
}
