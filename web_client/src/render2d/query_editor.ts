import { Coalescer } from '../client/coalescer.ts';
import type { FrameStream } from '../client/frame_stream.ts';
import type { Room } from '../client/room.ts';
import type { Query } from '../protocol/query.ts';
import { type CallParams, MAX_NEAREST, type Shape } from '../protocol/types.ts';
import { Emitter } from '../util/emitter.ts';
import { clamp } from '../util/math.ts';
import type { Camera } from './camera.ts';
import { boxContains, createDefaultQuery, getCenter, type QueryKind, toShape } from './query_shapes.ts';

/** How long a draft is displayed after its reply, to outlast the frames that were already in flight. */
const DRAFT_MS = 400;

/** Edits the room's query for a controller, and a client-local query for a watcher. */
export class QueryEditor {
  readonly changed = new Emitter();
  k = 10;
  /** True while the view is frozen, so that the query stays consistent with the frame. */
  locked = false;
  /** In the room's coordinates, unlike the draft. */
  private received: Query | null = null;
  private receivedFound = 0;
  private receivedK = 0;
  private draft?: Query;
  private draftTimer = 0;
  private readonly roomQuery: Coalescer<{ shape: CallParams<'query.set'> }>;
  private readonly room: Room;
  private readonly stream: FrameStream;
  private readonly camera: Camera;

  constructor(room: Room, stream: FrameStream, camera: Camera, signal: AbortSignal) {
    this.room = room;
    this.stream = stream;
    this.camera = camera;
    this.roomQuery = new Coalescer(({ shape }) => room.tryCall('query.set', shape));
    room.descriptionChanged.listen(({ can_control }) => {
      if (can_control && !this.locked) stream.set({ query: null });
      this.changed.emit();
    }, signal);
  }

  /** The draft, if any, so that an edit is displayed before the server's reply. */
  get query(): Query | null {
    const { draft } = this;
    const received = this.received && this.camera.projection.fromRoom(this.received);
    if (draft?.kind === 'nearest' && received?.kind === 'nearest') return { ...draft, radius: received.radius };
    return draft ?? received;
  }

  /** The displayed query as call parameters. Coordinates from the server are returned unrounded. */
  get shape(): Shape | null {
    const { draft, received } = this;
    if (draft) return toShape(this.camera.projection.toRoom(draft), this.k);
    return received && toShape(received, Math.max(1, this.receivedFound));
  }

  /** Whether `reset` would change the query. */
  get isOverridden(): boolean {
    return this.room.canControl ? !this.room.description?.touring : this.stream.hasOwnQuery;
  }

  receive(query: Query | null, found: number, count: number): void {
    const before = `${this.received?.kind} ${this.k}`;
    this.received = query;
    this.receivedFound = found;
    // A frame has no k, but finds exactly k points unless there are too few.
    this.receivedK = query?.kind === 'nearest' && found < count ? found : 0;
    if (!this.draft) this.k = this.receivedK || this.k;
    if (before !== `${query?.kind} ${this.k}`) this.changed.emit();
  }

  edit(query: Query): void {
    this.draft = query;
    const shape = toShape(this.camera.projection.toRoom(query), this.k);
    if (this.room.canControl) this.roomQuery.push({ shape });
    else this.stream.set({ query: shape });
    this.expireDraftLater();
    this.changed.emit();
  }

  selectKind(kind: QueryKind): void {
    const { camera, query, room } = this;
    const center = query && boxContains(camera.visible, getCenter(query)) ? getCenter(query) : camera.center;
    if (room.canControl && room.description?.params.query === false) room.setParams({ query: true });
    this.edit(createDefaultQuery(kind, center, camera.side / camera.zoom));
  }

  setK(k: number): void {
    this.k = clamp(Math.round(k), 1, MAX_NEAREST);
    if (this.query) this.edit(this.query);
  }

  /** Resumes the tour, or for a watcher returns to the room's query. */
  reset(): void {
    this.draft = undefined;
    if (this.room.canControl) this.roomQuery.push({ shape: { tour: true } });
    else this.stream.set({ query: null });
    this.changed.emit();
  }

  private expireDraftLater(): void {
    clearTimeout(this.draftTimer);
    this.draftTimer = setTimeout(() => {
      if (this.roomQuery.isBusy || this.stream.isBusy) return this.expireDraftLater();
      this.draft = undefined;
      this.k = this.receivedK || this.k;
      this.changed.emit();
    }, DRAFT_MS);
  }
}
