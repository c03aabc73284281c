import type { Room } from '../../client/room.ts';
import type { PointsFrame } from '../../protocol/points_frame.ts';
import { isTickDriven } from '../../render2d/animation_state.ts';
import type { FrameState } from '../../render2d/frame_state.ts';
import type { Traversal } from './traversal.ts';

const MAX_MESSAGE_COUNT = 120;
/** A room in which nothing changes sends no frame. */
const FRAME_TIMEOUT_MS = 500;

/** Records the frames that arrive while `frameState` is frozen, including those that the stream would skip. */
export class FrameHistory {
  /** Newest first. */
  private readonly messages: ArrayBuffer[] = [];
  private readonly recording = new AbortController();
  private readonly room: Room;
  private readonly frameState: FrameState;
  private readonly signal: AbortSignal;

  /** Once `signal` aborts, the methods reject and leave `frameState` unchanged. */
  constructor(room: Room, frameState: FrameState, signal: AbortSignal) {
    this.room = room;
    this.frameState = frameState;
    this.signal = signal;
    room.socket.frames.listen((message) => {
      if (this.messages.unshift(message) > MAX_MESSAGE_COUNT) this.messages.pop();
    }, this.recording.signal);
  }

  stopRecording(): void {
    this.recording.abort();
  }

  /** Shows the newest frame until one satisfies `predicate`, or for FRAME_TIMEOUT_MS. */
  async showNewestUntil(predicate: (frame: PointsFrame) => boolean): Promise<void> {
    const timeout = new AbortController();
    setTimeout(() => timeout.abort(), FRAME_TIMEOUT_MS);
    const isDone = () => {
      if (this.signal.aborted) return true;
      const frame = this.showMessage(this.messages[0]);
      return frame !== undefined && predicate(frame);
    };
    await this.room.socket.frames.waitUntil(isDone, timeout.signal).catch(() => {});
    this.signal.throwIfAborted();
  }

  /**
   * Shows the frame of the state that `traversal` was computed on. Without one, shows an earlier frame and returns
   * false.
   */
  async showMatchingFrame(traversal: Traversal): Promise<boolean> {
    const { description } = this.room;
    // Live items change independently of the tick.
    const comparesTicks = !description || isTickDriven(description);
    const isMatch = ({ ownQuery, stats }: PointsFrame) =>
      ownQuery && stats.found === traversal.found && (!comparesTicks || stats.tick === traversal.tick);
    await this.showNewestUntil((frame) => isMatch(frame) || frame.stats.tick >= traversal.tick);
    for (const message of this.messages) {
      const frame = this.showMessage(message);
      if (frame && isMatch(frame)) return true;
      if (frame && frame.stats.tick < traversal.tick) break;
    }
    return false;
  }

  private showMessage(message?: ArrayBuffer): PointsFrame | undefined {
    if (!message) return undefined;
    this.frameState.showMessage?.(message);
    return this.frameState.frame;
  }
}
