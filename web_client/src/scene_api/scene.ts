import type { FrameSink, FrameStream } from '../client/frame_stream.ts';
import type { Room } from '../client/room.ts';
import type { Description } from '../protocol/types.ts';
import type { CanvasHost } from '../ui/canvas_host.ts';
import type { ParamText } from '../ui/fields.ts';

/** The container elements that a scene fills. They are emptied when it ends. */
export type Slots = Record<'tools' | 'readout' | 'details' | 'switches' | 'badges', HTMLElement>;

export interface SceneHost {
  room: Room;
  stream: FrameStream;
  /** A new canvas, so that a scene can take any kind of context. */
  canvasHost: CanvasHost;
  slots: Slots;
  /** Aborts when the scene ends. */
  signal: AbortSignal;
}

export interface Scene {
  params: Record<string, ParamText | undefined>;
  /** Values that get a preset button, by parameter name. */
  presets?: Record<string, number[] | undefined>;
  /** Whether the scene supports any aspect ratio, and so gets all available space. */
  wide?: boolean;
  mount(host: SceneHost, description: Description): FrameSink;
}
