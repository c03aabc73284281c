import { LARGE_ROCKS, type RocksFrame, STAGES } from './decode.ts';

const MORPH_MS = 800;

const smoothstep = (fraction: number) => fraction * fraction * (3 - 2 * fraction);

/** The blend weights of the large rock's stages, from the room's animation or from the locally pinned stage. */
export class StageBlend {
  readonly weights = new Float32Array(STAGES.length);
  rock = 0;
  /** The current or target stage. */
  stage = 0;
  /** Whether a transition to or from a pinned stage is running, which needs a draw in every animation frame. */
  easing = false;
  private pinnedStage?: number;
  private readonly startWeights = new Float32Array(STAGES.length);
  private startTime = 0;
  private readonly skipsAnimation: boolean;

  constructor(skipsAnimation: boolean) {
    this.skipsAnimation = skipsAnimation;
  }

  /** Pins `stage` and the current rock. Undefined resumes the room's animation. */
  pin(stage: number | undefined, now: number): void {
    this.pinnedStage = stage;
    this.startWeights.set(this.weights);
    this.startTime = now;
    this.easing = !this.skipsAnimation;
  }

  /** Returns whether the rock or a weight has changed. */
  update(frame: RocksFrame, now: number): boolean {
    const { weights, pinnedStage } = this;
    const stage = pinnedStage ?? frame.stage;
    const morph = pinnedStage !== undefined || this.skipsAnimation ? 1 : smoothstep(frame.morph);
    // A finished rock morphs back to its own sphere before the next rock replaces it.
    const rockIndex = stage === 0 && morph < 1 ? frame.largeRock + LARGE_ROCKS - 1 : frame.largeRock;
    const rock = pinnedStage === undefined ? rockIndex % LARGE_ROCKS : this.rock;
    const previousStage = (stage + STAGES.length - 1) % STAGES.length;
    this.easing &&= now - this.startTime < MORPH_MS;
    const progress = this.easing ? smoothstep((now - this.startTime) / MORPH_MS) : 1;

    let changed = rock !== this.rock;
    for (let i = 0; i < weights.length; i++) {
      const targetWeight = i === stage ? morph : i === previousStage ? 1 - morph : 0;
      const weight = Math.fround(targetWeight * progress + this.startWeights[i] * (1 - progress));
      changed ||= weight !== weights[i];
      weights[i] = weight;
    }
    this.rock = rock;
    this.stage = stage;
    return changed;
  }
}
