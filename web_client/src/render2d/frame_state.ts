import type { PointsFrame } from '../protocol/points_frame.ts';
import { Emitter } from '../util/emitter.ts';

/** The displayed frame of a 2D scene, for features that draw overlays or freeze it. */
export class FrameState {
  readonly received = new Emitter();
  /** Drawn in order over the items, and under the query's outline. */
  readonly overlays = new Set<(context: CanvasRenderingContext2D) => void>();
  frame?: PointsFrame;
  /** While true, newer frames are not decoded. */
  frozen = false;
  /** Decodes a binary message into `frame`, even while `frozen`. Ignores a message of another scene. */
  showMessage?: (message: ArrayBuffer) => void;
}
