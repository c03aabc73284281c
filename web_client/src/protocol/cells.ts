import { StridedArray } from '../util/strided_array.ts';
import { FrameError, type FrameReader } from './frame_reader.ts';

/** The part of the world that a frame shows, in squares of `level`. */
export interface TileWindow {
  level: number;
  x: number;
  y: number;
  columns: number;
  rows: number;
}

export const MAX_LEVEL = 40;

export function readWindow(reader: FrameReader): TileWindow {
  const level = reader.u8();
  const [x, y, columns, rows] = [reader.varint(), reader.varint(), reader.varint(), reader.varint()];
  if (level > MAX_LEVEL || Math.min(columns, rows) < 1 || Math.max(columns, rows) > 32) {
    throw new FrameError(`invalid window: level=${level}, columns=${columns}, rows=${rows}`);
  }
  return { level, x, y, columns, rows };
}

/** The part of a tree that a frame carries. */
export class Cells {
  /** Cells whose children are not sent. Fields: depth, column, row, touched, occupied, levels below. */
  readonly leaves = new StridedArray(6);
  /** Cells whose children are sent, in preorder. Fields: depth, column, row, depth of the deepest leaf below. */
  readonly splits = new StridedArray(4);

  read(reader: FrameReader, window: TileWindow, cellLevel: number, hasQuery: boolean): void {
    const { leaves, splits } = this;
    const right = window.x + window.columns;
    const bottom = window.y + window.rows;

    /** Returns the depth of the deepest leaf. */
    const visit = (depth: number, column: number, row: number, tiles: number, mayBeTouched: number): number => {
      const touched = mayBeTouched && reader.bit();
      const split = reader.bit();
      const isLeaf = !split || depth === cellLevel;
      const table = isLeaf ? leaves : splits;
      const offset = table.add();
      const { values } = table;
      values[offset] = depth;
      values[offset + 1] = column;
      values[offset + 2] = row;
      if (isLeaf) {
        values[offset + 3] = touched;
        values[offset + 4] = split || reader.bit();
        const levelsBelow = split && reader.bits(3) + 1;
        values[offset + 5] = levelsBelow;
        return depth + levelsBelow;
      }
      const half = tiles / 2;
      let deepest = depth;
      for (let child = 0; child < 4; child++) {
        const x = 2 * column + (child & 1);
        const y = 2 * row + (child >> 1);
        if (x * half < right && (x + 1) * half > window.x && y * half < bottom && (y + 1) * half > window.y) {
          deepest = Math.max(deepest, visit(depth + 1, x, y, half, touched));
        }
      }
      splits.values[offset + 3] = deepest;
      return deepest;
    };

    leaves.count = splits.count = 0;
    visit(0, 0, 0, 2 ** window.level, Number(hasQuery));
    reader.endBitString();
  }
}
