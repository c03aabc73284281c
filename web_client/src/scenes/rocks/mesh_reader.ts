import { FrameError, type FrameReader } from '../../protocol/frame_reader.ts';
import { readBlocks } from '../../protocol/layers.ts';
import { LARGE_ROCKS } from './decode.ts';

export const MAX_SMALL_ROCKS = 26;
const LARGE_SHAPES = 4;
const BATCH_SIZE = 512;

/** A computation that yields often, so that it can be spread over frames. */
export type IncrementalTask<Result = void> = Generator<void, Result, void>;

/** Atomically displays the result of an IncrementalTask. */
export type Commit = () => void;

export interface Icosphere {
  vertexCount: number;
  indices: Uint16Array;
  precision: number;
}

/** In the plinth's coordinates. Normals are not of unit length. */
export interface Shape {
  positions: Float32Array;
  normals: Float32Array;
  minY: number;
}

interface RockTransform {
  x: number;
  y: number;
  z: number;
  scale: number;
  rotation: number;
}

export interface Rock extends RockTransform {
  /** After each of the first four stages for a large rock, and only the last of these for a small one. */
  shapes: Shape[];
  /** Linear RGB. */
  colors: Float32Array;
}

export interface Meshes {
  largeSphere: Icosphere;
  smallSphere: Icosphere;
  large: Rock[];
  small: Rock[];
}

/** Decodes the `rocks.bin` of protocol/rocks.md. */
export class MeshReader {
  readonly version: number;
  /** From 0 to 1. */
  progress = 0;
  private list: Float32Array | Uint16Array = new Float32Array();
  private offset = 0;
  private value = 0;
  private slope = 0;
  /** 1 in a list of second differences, else 0. */
  private carry = 0;
  private readonly file: FrameReader;

  constructor(file: FrameReader) {
    this.file = file;
    this.version = file.u32();
  }

  *read(): IncrementalTask<Meshes> {
    const smallCount = this.file.varint();
    if (smallCount > MAX_SMALL_ROCKS)
      throw new FrameError(`small rock count must be at most ${MAX_SMALL_ROCKS}, got ${smallCount}`);
    const largeSphere = yield* this.readSphere();
    const smallSphere = yield* this.readSphere();
    const largeWork = (LARGE_SHAPES + 1) * largeSphere.vertexCount;
    const smallWork = 2 * smallSphere.vertexCount;
    const work = LARGE_ROCKS * largeWork + smallCount * smallWork;
    const meshes: Meshes = { largeSphere, smallSphere, large: [], small: [] };
    while (meshes.large.length < LARGE_ROCKS) {
      meshes.large.push(yield* this.readRock(largeSphere, LARGE_SHAPES));
      this.progress += largeWork / work;
    }
    while (meshes.small.length < smallCount) {
      meshes.small.push(yield* this.readRock(smallSphere, 1));
      this.progress += smallWork / work;
    }
    this.file.expectEnd();
    return meshes;
  }

  private *readSphere(): IncrementalTask<Icosphere> {
    const { file } = this;
    const [vertexCount, triangleCount, precision] = [file.varint(), file.varint(), file.f32()];
    if (vertexCount > 65536 || triangleCount !== 2 * vertexCount - 4)
      throw new FrameError(`invalid icosphere: vertices=${vertexCount}, triangles=${triangleCount}`);
    const indices = new Uint16Array(3 * triangleCount);
    yield* this.readTriples(indices, 1);
    return { vertexCount, indices, precision };
  }

  private *readRock(sphere: Icosphere, shapeCount: number): IncrementalTask<Rock> {
    const { file } = this;
    const transform = { x: file.f32(), y: file.f32(), z: file.f32(), scale: file.f32(), rotation: file.f32() };
    const length = 3 * sphere.vertexCount;
    const shapes: Shape[] = [];
    while (shapes.length < shapeCount) {
      const shape = { positions: new Float32Array(length), normals: new Float32Array(length), minY: Infinity };
      yield* this.readTriples(shape.positions, 2);
      yield* runInBatches(length, (from, to) => applyTransform(shape, transform, sphere.precision, from, to));
      yield* runInBatches(sphere.indices.length, (from, to) => addNormals(shape, sphere.indices, from, to));
      shapes.push(shape);
    }
    const colors = new Float32Array(length);
    yield* this.readTriples(colors, 1);
    yield* runInBatches(length, (from, to) => linearize(colors, from, to));
    return { ...transform, shapes, colors };
  }

  /** Reads three delta-coded lists, and interleaves them into `list`. */
  private *readTriples(list: Float32Array | Uint16Array, differences: 1 | 2): IncrementalTask {
    this.list = list;
    this.carry = differences - 1;
    for (let part = 0; part < 3; part++) {
      this.offset = part;
      this.value = this.slope = 0;
      for (let remaining = list.length / 3; remaining > 0; remaining -= BATCH_SIZE) {
        readBlocks(this.file, Math.min(BATCH_SIZE, remaining), this.decodeValue);
        yield;
      }
    }
  }

  private readonly decodeValue = (zigzag: number) => {
    this.slope = this.carry * this.slope + ((zigzag >>> 1) ^ -(zigzag & 1));
    this.value += this.slope;
    this.list[this.offset] = this.value;
    this.offset += 3;
  };
}

/** Calls `work` on ranges of BATCH_SIZE triples, and yields after each. */
export function* runInBatches(length: number, work: (from: number, to: number) => void): IncrementalTask {
  for (let from = 0; from < length; from += 3 * BATCH_SIZE) {
    work(from, Math.min(from + 3 * BATCH_SIZE, length));
    yield;
  }
}

function applyTransform(
  shape: Shape,
  { x, y, z, scale, rotation }: RockTransform,
  precision: number,
  from: number,
  to: number,
): void {
  const { positions } = shape;
  const step = scale / precision;
  const cos = step * Math.cos(rotation);
  const sin = step * Math.sin(rotation);
  for (let i = from; i < to; i += 3) {
    const localX = positions[i];
    positions[i] = x + cos * localX + sin * positions[i + 2];
    positions[i + 1] = y + step * positions[i + 1];
    positions[i + 2] = z - sin * localX + cos * positions[i + 2];
    shape.minY = Math.min(shape.minY, positions[i + 1]);
  }
}

function addNormals({ positions: p, normals }: Shape, indices: Uint16Array, from: number, to: number): void {
  for (let i = from; i < to; i += 3) {
    const a = 3 * indices[i];
    const b = 3 * indices[i + 1];
    const c = 3 * indices[i + 2];
    const x = (p[b + 1] - p[a + 1]) * (p[c + 2] - p[a + 2]) - (p[b + 2] - p[a + 2]) * (p[c + 1] - p[a + 1]);
    const y = (p[b + 2] - p[a + 2]) * (p[c] - p[a]) - (p[b] - p[a]) * (p[c + 2] - p[a + 2]);
    const z = (p[b] - p[a]) * (p[c + 1] - p[a + 1]) - (p[b + 1] - p[a + 1]) * (p[c] - p[a]);
    for (let corner = i; corner < i + 3; corner++) {
      const offset = 3 * indices[corner];
      normals[offset] += x;
      normals[offset + 1] += y;
      normals[offset + 2] += z;
    }
  }
}

function linearize(colors: Float32Array, from: number, to: number): void {
  for (let i = from; i < to; i++) colors[i] *= colors[i] / (255 * 255);
}
