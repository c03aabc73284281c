import { StridedArray } from '../util/strided_array.ts';
import { Cells, MAX_LEVEL, readWindow, type TileWindow } from './cells.ts';
import { FrameError, type FrameReader } from './frame_reader.ts';
import { type Density, readDensity, readPointLayer } from './layers.ts';
import { type Query, readQuery } from './query.ts';

/** The statistics at the start of a frame, with the names and units of `stats.get`. */
function readStats(reader: FrameReader) {
  return {
    tick: reader.varint(),
    tick_rate: reader.varint() / 10,
    count: reader.varint(),
    nodes: reader.varint(),
    leaves: reader.varint(),
    depth: reader.varint(),
    opened: reader.varint(),
    checked: reader.varint(),
    found: reader.varint(),
    step_us: reader.varint() / 1000,
    build_us: reader.varint() / 1000,
    query_us: reader.varint() / 1000,
  };
}

export type PointsStats = ReturnType<typeof readStats>;

export interface PointsFrame {
  paused: boolean;
  ownQuery: boolean;
  stats: PointsStats;
  query: Query | null;
  window: TileWindow;
  cellLevel: number;
  pointLevel: number;
  cells: Cells;
  layers: [unchecked: StridedArray, checked: StridedArray, found: StridedArray];
  density: Density | null;
}

/** Frames share storage: each is valid until the next call of `decode`. */
export class PointsDecoder {
  private readonly cells = new Cells();
  private readonly layers: PointsFrame['layers'] = [new StridedArray(2), new StridedArray(2), new StridedArray(2)];

  decode(body: FrameReader): PointsFrame {
    const { cells, layers } = this;
    const state = body.u8();
    const stats = readStats(body);
    const query = readQuery(body);
    const window = readWindow(body);
    const cellLevel = body.u8();
    const pointLevel = body.u8();
    if (Math.max(cellLevel, pointLevel) > MAX_LEVEL || pointLevel < window.level || pointLevel > window.level + 12) {
      throw new FrameError(`invalid levels: cell=${cellLevel}, point=${pointLevel}`);
    }
    cells.read(body, window, cellLevel, query !== null);
    for (const layer of layers) readPointLayer(body, layer);
    const density = state & 4 ? readDensity(body, window, pointLevel) : null;
    body.expectEnd();
    const paused = (state & 1) !== 0;
    const ownQuery = (state & 2) !== 0;
    return { paused, ownQuery, stats, query, window, cellLevel, pointLevel, cells, layers, density };
  }
}
