import type { StridedArray } from '../util/strided_array.ts';
import type { TileWindow } from './cells.ts';
import { FrameError, type FrameReader } from './frame_reader.ts';

const BLOCK_SIZE = 16;

function compactEvenBits(code: number): number {
  let bits = code & 0x55555555;
  bits = (bits | (bits >> 1)) & 0x33333333;
  bits = (bits | (bits >> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >> 4)) & 0x00ff00ff;
  return (bits | (bits >> 8)) & 0xffff;
}

/** Reads `count` Rice-coded numbers. Each block of BLOCK_SIZE starts with its number of low bits. */
export function readBlocks(reader: FrameReader, count: number, onValue: (value: number, index: number) => void): void {
  reader.requireBits(count);
  let lowBits = 0;
  let highWeight = 1;
  for (let i = 0; i < count; i++) {
    if (i % BLOCK_SIZE === 0) {
      lowBits = reader.bits(5);
      highWeight = (1 << lowBits) >>> 0;
    }
    onValue(reader.unary() * highWeight + reader.bits(lowBits), i);
  }
  reader.endBitString();
}

/** Fills `points` with the column and row of each point, counted from the window's corner. */
export function readPointLayer(reader: FrameReader, points: StridedArray): void {
  points.count = 0;
  let code = 0;
  readBlocks(reader, reader.varint(), (delta) => {
    code += delta;
    const offset = points.add();
    points.values[offset] = compactEvenBits(code);
    points.values[offset + 1] = compactEvenBits(code >>> 1);
  });
  if (code >= 2 ** 32) throw new FrameError('a point is out of range');
}

/** Fills `boxes` with the column, row, width and height of each box. */
export function readBoxLayer(reader: FrameReader, boxes: StridedArray): void {
  readPointLayer(reader, boxes);
  for (const field of [2, 3]) {
    let size = 0;
    readBlocks(reader, boxes.count, (delta, box) => {
      size += delta % 2 ? -(delta + 1) / 2 : delta / 2;
      if (size < 0) throw new FrameError('a box has a negative size');
      boxes.values[4 * box + field] = size;
    });
  }
}

export interface Density {
  level: number;
  minCount: number;
  columns: number;
  rows: number;
  /** Four bits for each square; read them with getDensityValue. */
  packed: Uint8Array;
}

export function readDensity(reader: FrameReader, window: TileWindow, pointLevel: number): Density {
  const level = reader.u8();
  const minCount = reader.f32();
  const perTile = 2 ** (level - window.level);
  const columns = window.columns * perTile;
  const rows = window.rows * perTile;
  if (level < window.level || level > pointLevel || columns * rows > 65536) {
    throw new FrameError(`invalid density level ${level}`);
  }
  return { level, minCount, columns, rows, packed: reader.slice(Math.ceil((columns * rows) / 2)) };
}

export function getDensityValue(density: Density, square: number): number {
  return (density.packed[square >> 1] >> (4 * (square & 1))) & 15;
}
