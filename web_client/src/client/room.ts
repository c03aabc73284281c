import {
  type CallArguments,
  type CallResult,
  type Description,
  MAIN_ROOM,
  type Method,
  ORIGIN_UNAVAILABLE,
  type Params,
  UNAUTHORIZED,
} from '../protocol/types.ts';
import { Emitter } from '../util/emitter.ts';
import { Coalescer } from './coalescer.ts';
import { RpcError, Socket } from './socket.ts';
import { type AccessLevel, addPendingToken, prepareHandshake, validateTokens } from './tokens.ts';
import { getRouteUrl, roomId } from './url.ts';

const ORIGIN_RETRY_MS = 1000;
const ROOM_ENDED_REASON = 'the room has ended';

/**
 * `locked`: a watch token is required. `ended`: the room no longer exists. `originUnavailable`: the edge has no
 * connection to its origin.
 */
export type ConnectionState = 'connecting' | 'live' | 'lost' | 'originUnavailable' | 'locked' | 'ended';

/** The connection to this page's room, and the room's latest description. */
export class Room {
  readonly socket = new Socket(getRouteUrl('ws'), prepareHandshake);
  readonly stateChanged = new Emitter();
  readonly descriptionChanged = new Emitter<Description>();
  /** Carries an error that the page shows to the user. */
  readonly requestFailed = new Emitter<Error>();
  /** A watcher attempted an action that requires control. Carries the requested parameters, if any. */
  readonly controlDenied = new Emitter<Params>();
  /** A `tryCall` succeeded. */
  readonly requestSucceeded = new Emitter();
  readonly tokenValidated = new Emitter<AccessLevel>();

  state: ConnectionState = 'connecting';
  closeReason = '';
  /** Undefined before the first description, and while `state` is `locked` or `ended`. */
  description?: Description;
  private retryTimer?: number;
  private readonly joinRequests = new Coalescer<object>(() => this.joinRoom());

  constructor() {
    this.socket.opened.listen(() => this.requestJoin());
    this.socket.closed.listen((reason) => this.onClose(reason));
    this.socket.notifications.listen(({ method, params }) => {
      if (method === 'room.changed' && this.state === 'live') this.setDescription(params);
      else if (method === 'room.changed') this.requestJoin();
      else if (method === 'room.locked') this.onAccessLost('locked');
      else if (method === 'origin.lost') this.onOriginLost();
    });
  }

  get canControl(): boolean {
    return this.description?.can_control ?? false;
  }

  /** Makes a call. On failure it returns undefined, and reports an error reply through `requestFailed`. */
  async tryCall<M extends Method>(method: M, ...params: CallArguments<M>): Promise<CallResult<M> | undefined> {
    try {
      const result = await this.socket.call(method, ...params);
      this.requestSucceeded.emit();
      return result;
    } catch (error) {
      if (!(error instanceof RpcError)) return undefined;
      // This reply can arrive before `room.locked`, in which case the lock screen replaces the error.
      if (error.code === UNAUTHORIZED) await this.joinRoom();
      if (this.description) this.requestFailed.emit(error);
      return undefined;
    }
  }

  async setParams(params: Params): Promise<void> {
    const reply = await this.tryCall('params.set', params);
    // room.changed can lag by 100 ms, during which a slider would show the old value.
    if (reply && this.description) this.setDescription({ ...this.description, params: reply.params });
  }

  async setScene(scene: string, discard = false): Promise<void> {
    const description = await this.tryCall('scene.set', discard ? { scene, discard } : { scene });
    if (description) this.setDescription(description);
  }

  useToken(token: string): void {
    addPendingToken(token);
    // On a connection that has control, `control.unlock` reports control for any token.
    if (this.canControl && this.state === 'live') this.socket.reconnect();
    else this.requestJoin();
  }

  private requestJoin(): void {
    this.joinRequests.push({});
  }

  private async joinRoom(): Promise<void> {
    clearTimeout(this.retryTimer);
    let grant: AccessLevel | undefined;
    try {
      grant = await validateTokens(this.socket);
      this.setDescription(await this.socket.call('room.describe'));
      this.closeReason = '';
      this.setState('live');
    } catch (error) {
      if (error instanceof RpcError && error.code === UNAUTHORIZED) this.onAccessLost('locked');
      else if (error instanceof RpcError && error.code === ORIGIN_UNAVAILABLE) this.onOriginLost();
      else this.socket.reconnect(error instanceof RpcError ? error.message : '');
    }
    if (grant) this.tokenValidated.emit(grant);
  }

  /** Polls, since a client without a token receives no notifications. */
  private onOriginLost(): void {
    clearTimeout(this.retryTimer);
    this.retryTimer = setTimeout(() => this.requestJoin(), ORIGIN_RETRY_MS);
    this.closeReason = '';
    this.setState('originUnavailable');
  }

  private async onClose(reason: string): Promise<void> {
    clearTimeout(this.retryTimer);
    if (this.state === 'ended') return;
    this.closeReason = reason || this.closeReason;
    this.setState('lost');
    if (roomId === MAIN_ROOM) return;
    if (reason !== ROOM_ENDED_REASON) {
      // The WebSocket API does not expose the HTTP status of a failed handshake.
      const health = await fetch(getRouteUrl('healthz'), { cache: 'no-store' }).catch(() => undefined);
      if (health?.status !== 404) return;
    }
    this.onAccessLost('ended');
    this.socket.close();
  }

  private onAccessLost(state: 'locked' | 'ended'): void {
    this.description = undefined;
    this.setState(state);
  }

  private setDescription(description: Description): void {
    this.description = description;
    this.descriptionChanged.emit(description);
  }

  private setState(state: ConnectionState): void {
    // The close reason is shown with `lost`, and may have changed.
    if (state === this.state && state !== 'lost') return;
    this.state = state;
    this.stateChanged.emit();
  }
}
