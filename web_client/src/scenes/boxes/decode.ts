import { FrameError, type FrameReader } from '../../protocol/frame_reader.ts';
import { readBoxLayer } from '../../protocol/layers.ts';
import { PointsDecoder, type PointsFrame, type PointsStats } from '../../protocol/points_frame.ts';
import { StridedArray } from '../../util/strided_array.ts';

/** With the names and units of `stats.get`. `pairs` is null if the work budget was exceeded. */
function readStats(reader: FrameReader) {
  const pairsPlusOne = reader.varint();
  return {
    pairs: pairsPlusOne ? pairsPlusOne - 1 : null,
    pair_tests: reader.varint(),
    relocated: reader.varint(),
    splits: reader.varint(),
    merges: reader.varint(),
    pairs_us: reader.varint() / 1000,
  };
}

export type BoxesStats = PointsStats & ReturnType<typeof readStats>;

export interface BoxesFrame extends PointsFrame {
  side: number;
  stats: BoxesStats;
  boxLayers: [plain: StridedArray, colliding: StridedArray, found: StridedArray, foundColliding: StridedArray];
}

export const countSentBoxHits = ({ boxLayers }: BoxesFrame) => boxLayers[2].count + boxLayers[3].count;

/** Frames share storage: each is valid until the next call of `decode`. */
export class BoxesDecoder {
  private readonly tree = new PointsDecoder();
  private readonly boxLayers: BoxesFrame['boxLayers'] = [
    new StridedArray(4),
    new StridedArray(4),
    new StridedArray(4),
    new StridedArray(4),
  ];

  decode(body: FrameReader): BoxesFrame {
    const { boxLayers } = this;
    const side = body.f64();
    if (!(side > 0 && Number.isFinite(side))) throw new FrameError(`side must be positive and finite, got ${side}`);
    const stats = readStats(body);
    for (const layer of boxLayers) readBoxLayer(body, layer);
    const tree = this.tree.decode(body);
    return { ...tree, side, boxLayers, stats: { ...tree.stats, ...stats } };
  }
}
