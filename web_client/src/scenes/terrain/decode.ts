import { FrameError, type FrameReader } from '../../protocol/frame_reader.ts';
import { StridedArray } from '../../util/strided_array.ts';

export const CULLINGS = ['frustum', 'tree_only', 'scan'] as const;
export type Culling = (typeof CULLINGS)[number];

export const CULLED = 0;
export const INSIDE = 1;
export const SPLIT = 2;
export const TOUCHED = 3;

/** At most this many patches lie along an edge of the terrain. */
export const MAX_PATCHES_PER_SIDE = 128;

export type Vector = [x: number, y: number, z: number];

export interface CullingCamera {
  position: Vector;
  target: Vector;
  up: Vector;
  /** Vertical, in degrees. */
  fov: number;
  aspect: number;
  near: number;
  far: number;
}

const COUNTS = ['cells_kept', 'nodes_tested', 'patches', 'triangles'] as const;
const TIMES = ['cull_us', 'lod_us', 'walk_us', 'scan_us'] as const;
export type TerrainStats = Record<(typeof COUNTS | typeof TIMES)[number] | 'cells' | 'tick' | 'tick_rate', number>;

function readVector(reader: FrameReader, vector: Vector): void {
  for (let axis = 0; axis < 3; axis++) vector[axis] = reader.f64();
}

function readInRange(reader: FrameReader, name: string, min: number, max: number): number {
  const value = reader.u8();
  if (value < min || value > max) throw new FrameError(`${name} is ${value}, not from ${min} to ${max}`);
  return value;
}

/** The body of a terrain frame. Each `read` overwrites the last, so that a frame allocates nothing. */
export class TerrainFrame {
  paused = false;
  touring = true;
  culling: Culling = 'frustum';
  /** Cells along an edge of the terrain. */
  side = 0;
  /** Squares along an edge of a patch. */
  patchSide = 0;
  heightsId = 0;
  verdictLevels = 0;
  readonly stats = {} as TerrainStats;
  readonly camera: CullingCamera = {
    position: [0, 0, 0],
    target: [0, 0, 0],
    up: [0, 0, 0],
    fov: 0,
    aspect: 0,
    near: 0,
    far: 0,
  };
  /** Col, row, width, verdict; level by level. */
  readonly verdicts = new StridedArray(4);
  /** Col, row, width, drawn, stitched edges; depth first. */
  readonly patches = new StridedArray(5);

  /** The width of the narrowest verdicts. A split one of these counts as kept. */
  get finestVerdict(): number {
    return this.side >> (this.verdictLevels - 1);
  }

  read(reader: FrameReader): void {
    const { stats, camera } = this;
    const state = reader.u8();
    this.paused = (state & 1) !== 0;
    this.touring = (state & 2) !== 0;
    this.culling = CULLINGS[readInRange(reader, 'culling', 0, CULLINGS.length - 1)];
    const sideLevel = readInRange(reader, 'side_level', 4, 12);
    this.side = 1 << sideLevel;
    const minPatchLevel = Math.max(2, sideLevel - Math.log2(MAX_PATCHES_PER_SIDE));
    this.patchSide = 1 << readInRange(reader, 'patch_level', minPatchLevel, Math.min(5, sideLevel - 2));
    this.heightsId = reader.u32();

    stats.cells = this.side ** 2;
    stats.tick = reader.varint();
    stats.tick_rate = reader.varint() / 10;
    for (const name of COUNTS) stats[name] = reader.varint();
    for (const name of TIMES) stats[name] = reader.varint() / 1000;

    readVector(reader, camera.position);
    readVector(reader, camera.target);
    readVector(reader, camera.up);
    camera.fov = reader.f64();
    camera.aspect = reader.f64();
    camera.near = reader.f64();
    camera.far = reader.f64();

    this.verdictLevels = readInRange(reader, 'verdict_levels', 1, sideLevel + 1);
    this.readVerdicts(reader);
    reader.endBitString();
    this.patches.count = 0;
    this.readPatch(reader, 0, 0, this.side);
    reader.endBitString();
    reader.expectEnd();
  }

  private readVerdicts(reader: FrameReader): void {
    const { verdicts, finestVerdict } = this;
    verdicts.count = 0;
    this.addVerdict(0, 0, this.side, reader.bits(2));
    for (let offset = 0; offset < 4 * verdicts.count; offset += 4) {
      const { values } = verdicts;
      if (values[offset + 3] !== SPLIT || values[offset + 2] === finestVerdict) continue;
      const half = values[offset + 2] / 2;
      for (let child = 0; child < 4; child++) {
        this.addVerdict(
          values[offset] + (child & 1) * half,
          values[offset + 1] + (child >> 1) * half,
          half,
          reader.bits(2),
        );
      }
    }
  }

  private addVerdict(column: number, row: number, width: number, verdict: number): void {
    const offset = this.verdicts.add();
    const { values } = this.verdicts;
    values[offset] = column;
    values[offset + 1] = row;
    values[offset + 2] = width;
    values[offset + 3] = verdict;
  }

  private readPatch(reader: FrameReader, column: number, row: number, width: number): void {
    if (width > this.patchSide && reader.bit()) {
      const half = width / 2;
      for (let child = 0; child < 4; child++) {
        this.readPatch(reader, column + (child & 1) * half, row + (child >> 1) * half, half);
      }
      return;
    }
    const offset = this.patches.add();
    const { values } = this.patches;
    values[offset] = column;
    values[offset + 1] = row;
    values[offset + 2] = width;
    values[offset + 3] = reader.bit();
    values[offset + 4] = reader.bit() * (column & width ? 2 : 1) + reader.bit() * (row & width ? 8 : 4);
  }
}
