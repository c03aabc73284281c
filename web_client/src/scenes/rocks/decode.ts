import { FrameError, type FrameReader } from '../../protocol/frame_reader.ts';

export const STAGES = ['ball', 'squash', 'cut', 'roughen', 'colour'] as const;
export const LARGE_ROCKS = 3;

/** One instance is reused for all frames. protocol/rocks.md specifies the fields. */
export class RocksFrame {
  paused = false;
  readonly stats = { tick: 0, tick_rate: 0, rocks: 0, triangles: 0, bake_ms: 0 };
  meshes = 0;
  seconds = 0;
  largeRock = 0;
  stage = 0;
  morph = 1;

  /** An invalid frame leaves the animation state unchanged. */
  read(body: FrameReader): void {
    const { stats } = this;
    this.paused = (body.u8() & 1) === 1;
    stats.tick = body.varint();
    stats.tick_rate = body.varint() / 10;
    stats.rocks = body.varint();
    stats.triangles = body.varint();
    stats.bake_ms = body.varint() / 1e6;
    this.meshes = body.u32();
    const seconds = body.f64();
    const largeRock = body.u8();
    const stage = body.u8();
    const morph = body.f32();
    body.expectEnd();
    if (!(Number.isFinite(seconds) && largeRock < LARGE_ROCKS && stage < STAGES.length && morph >= 0 && morph <= 1)) {
      throw new FrameError(
        `invalid animation state: seconds=${seconds}, large_rock=${largeRock}, stage=${stage}, morph=${morph}`,
      );
    }
    this.seconds = seconds;
    this.largeRock = largeRock;
    this.stage = stage;
    this.morph = morph;
  }
}
