import { FrameError, FrameReader } from '../protocol/frame_reader.ts';
import { readHeader } from '../protocol/header.ts';
import { toShapeValue } from '../protocol/query.ts';
import type { CallParams, Shape } from '../protocol/types.ts';
import { isPageHidden, onVisibilityChange } from '../util/page_visibility.ts';
import { Coalescer } from './coalescer.ts';
import type { Room } from './room.ts';

/** The expected maximum delay between a call's reply and the frame that shows its effect. */
const FRAME_LAG_MS = 200;

/** A null `view` is the whole world, whose frames all viewers share. */
export interface ViewSettings extends Required<Pick<CallParams<'view.set'>, 'width' | 'height' | 'view'>> {
  /** Null is the room's query. */
  query: Shape | null;
}

export interface FrameSink {
  /** The header's `scene` value of the frames that this sink decodes. */
  readonly sceneId: number;
  decode(body: FrameReader): void;
  draw(): void;
}

/** Streams frames while the page is visible, draws only the newest, and acknowledges it after drawing. */
export class FrameStream {
  private settings: ViewSettings = { width: 1, height: 1, view: null, query: null };
  private readonly updates: Coalescer<Partial<ViewSettings>>;
  private sink?: FrameSink;
  private newest?: { scene: number; body: FrameReader };
  private lastFrame = 0;
  private ackPending = false;
  private drawRequested = false;
  private started = false;
  /** The server keeps a viewer's query from one stream to the next, so a restart has to set it again, even to null. */
  private hasSentQuery = false;
  private frozen = false;
  /** Whether to decode one more frame while `frozen`. */
  private stepPending = false;
  private readonly room: Room;

  constructor(room: Room) {
    this.room = room;
    this.updates = new Coalescer((changes) => this.sendSettings(changes));
    room.requestSucceeded.listen(() => this.frozen && setTimeout(() => this.stepFrozen(), FRAME_LAG_MS));
    room.socket.frames.listen((message) => this.catchFrameError(() => this.receive(message)));
    room.stateChanged.listen(() => {
      this.ackPending = false;
      if (!room.description) this.newest = undefined;
      this.startOrStop();
    });
    onVisibilityChange(() => this.startOrStop());
  }

  get hasOwnQuery(): boolean {
    return this.settings.query !== null;
  }

  /** Whether a `view.set` call is in flight. */
  get isBusy(): boolean {
    return this.updates.isBusy;
  }

  attach(sink: FrameSink): void {
    this.sink = sink;
    this.startOrStop();
  }

  detach(): void {
    this.sink = undefined;
    this.frozen = false;
    this.set({ view: null, query: null });
  }

  set(changes: Partial<ViewSettings>): void {
    const next = { ...this.settings, ...changes };
    if (JSON.stringify(next) === JSON.stringify(this.settings)) return;
    this.settings = next;
    if (this.started) this.updates.push(changes);
  }

  /** Makes the server send a frame even if nothing has changed. */
  requestFrame(): void {
    if (this.started) this.updates.push({});
  }

  /** While frozen, the view updates only after this client's own calls. */
  setFrozen(frozen: boolean): void {
    this.frozen = frozen;
    this.stepPending = false;
    this.requestDraw();
  }

  /** Decodes the newest frame once, even while frozen. */
  stepFrozen(): void {
    this.stepPending = true;
    this.requestDraw();
  }

  requestDraw(): void {
    if (this.drawRequested) return;
    this.drawRequested = true;
    requestAnimationFrame(this.drawAndAck);
  }

  private readonly drawAndAck = () => {
    this.drawRequested = false;
    this.catchFrameError(this.draw);
    if (this.ackPending) this.room.socket.notify('stream.ack', { frame: this.lastFrame });
    this.ackPending = false;
  };

  private async startOrStop(): Promise<void> {
    this.started = false;
    if (this.room.state !== 'live' || !this.sink) return;
    if (isPageHidden()) {
      this.newest = undefined;
      await this.room.tryCall('stream.stop');
      return;
    }
    const sent = this.settings;
    const { width, height, view } = sent;
    // The server handles view.set out of order, so it must not be sent before this reply.
    if (!(await this.room.tryCall('stream.start', { width, height, view: view ?? undefined }))) return;
    this.started = true;
    if (this.settings !== sent || sent.query || this.hasSentQuery) this.updates.push(this.settings);
  }

  private sendSettings({ query, ...changes }: Partial<ViewSettings>): Promise<unknown> {
    this.hasSentQuery ||= !!query;
    return this.room.tryCall('view.set', { ...changes, query: query && toShapeValue(query) });
  }

  private receive(message: ArrayBuffer): void {
    const body = new FrameReader(message);
    const { scene, frame, requiresAck } = readHeader(body);
    this.newest = { scene, body };
    this.lastFrame = frame;
    this.ackPending ||= requiresAck;
    this.requestDraw();
  }

  private readonly draw = () => {
    const { newest, sink } = this;
    if (newest && newest.scene === sink?.sceneId && (!this.frozen || this.stepPending)) {
      this.newest = undefined;
      this.stepPending = false;
      sink.decode(newest.body);
    }
    sink?.draw();
  };

  private catchFrameError(action: () => void): void {
    try {
      action();
    } catch (error) {
      if (!(error instanceof FrameError)) throw error;
      this.room.requestFailed.emit(error);
    }
  }
}
