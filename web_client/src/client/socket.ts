import type { CallArguments, CallParams, CallResult, Method, Notification } from '../protocol/types.ts';
import { Emitter } from '../util/emitter.ts';
import { isPageHidden, onVisibilityChange } from '../util/page_visibility.ts';

/** A JSON-RPC error reply. */
export class RpcError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

interface RpcResponse {
  id?: number | null;
  result?: unknown;
  error?: { code: number; message: string };
}

const CONNECT_TIMEOUT_MS = 8000;
const IDLE_TIMEOUT_MS = 5000;
const PROBE_TIMEOUT_MS = 6000;
const WAKE_PROBE_TIMEOUT_MS = 2500;
const MIN_RETRY_MS = 200;
const MAX_RETRY_MS = 2000;

/** JSON-RPC and binary frames over a WebSocket that reconnects automatically. */
export class Socket {
  readonly opened = new Emitter();
  /** Carries the server's close reason, or an empty string. */
  readonly closed = new Emitter<string>();
  readonly frames = new Emitter<ArrayBuffer>();
  readonly notifications = new Emitter<Notification>();

  private socket?: WebSocket;
  private readonly pendingCalls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private lastId = 0;
  private retryMs = MIN_RETRY_MS;
  /** The current state's single timer: reconnect delay, connect timeout, idle timeout or probe timeout. */
  private timer = 0;
  private hasReceived = false;
  private isClosed = false;
  /** Since the last successful one. A handshake counts as failed until the socket opens. */
  private failedHandshakeCount = 0;
  private readonly url: URL;
  private readonly getExtraProtocols: (failedHandshakeCount: number) => string[];

  /** `getExtraProtocols` runs before each handshake, and returns the subprotocols to offer after `quadscope.v1`. */
  constructor(url: URL, getExtraProtocols: (failedHandshakeCount: number) => string[]) {
    this.url = url;
    this.getExtraProtocols = getExtraProtocols;
    url.protocol = url.protocol.replace('http', 'ws');
    onVisibilityChange(() => isPageHidden() || this.checkConnection());
    addEventListener('online', () => this.checkConnection());
    this.connect();
  }

  /** Rejects with an RpcError on an error reply, and with a plain Error if the connection is lost. */
  call<M extends Method>(method: M, ...[params]: CallArguments<M>): Promise<CallResult<M>> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      if (this.send({ id, method, params: params ?? {} })) this.pendingCalls.set(id, { resolve, reject });
      else reject(new Error('not connected'));
    });
  }

  notify<M extends Method>(method: M, params: CallParams<M>): void {
    this.send({ method, params });
  }

  /** Closes the connection without waiting for the peer, and schedules a new one with exponential backoff. */
  reconnect(reason = ''): void {
    const { socket } = this;
    if (!socket) return;
    this.socket = undefined;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    for (const call of this.pendingCalls.values()) call.reject(new Error('the connection was lost'));
    this.pendingCalls.clear();
    // The jitter spreads out the clients' reconnects after a server restart.
    this.setTimer(this.retryMs * (0.5 + Math.random() / 2), () => this.connect());
    this.retryMs = Math.min(2 * this.retryMs, MAX_RETRY_MS);
    this.closed.emit(reason);
  }

  close(): void {
    this.isClosed = true;
    this.reconnect();
  }

  private get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  private send(message: object): boolean {
    if (this.isOpen) this.socket?.send(JSON.stringify({ jsonrpc: '2.0', ...message }));
    return this.isOpen;
  }

  private setTimer(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }

  private connect(): void {
    if (this.isClosed) return;
    const socket = new WebSocket(this.url, ['quadscope.v1', ...this.getExtraProtocols(this.failedHandshakeCount++)]);
    this.socket = socket;
    socket.binaryType = 'arraybuffer';
    socket.onmessage = ({ data }) => this.receive(data);
    socket.onclose = ({ reason }) => this.reconnect(reason);
    socket.onopen = () => {
      this.failedHandshakeCount = 0;
      this.startIdleTimer();
      this.opened.emit();
    };
    this.setTimer(CONNECT_TIMEOUT_MS, () => this.reconnect());
  }

  private receive(data: string | ArrayBuffer): void {
    this.hasReceived = true;
    if (typeof data !== 'string') {
      this.retryMs = MIN_RETRY_MS;
      this.frames.emit(data);
      return;
    }
    const message: RpcResponse | Notification = JSON.parse(data);
    if ('method' in message) {
      this.notifications.emit(message);
      return;
    }
    const id = message.id ?? 0;
    const call = this.pendingCalls.get(id);
    this.pendingCalls.delete(id);
    if (message.error) call?.reject(new RpcError(message.error.code, message.error.message));
    else call?.resolve(message.result);
  }

  // Scripts cannot observe pings, and a dead socket can still report OPEN, so an idle connection is probed by a call.
  private startIdleTimer(): void {
    this.hasReceived = false;
    this.setTimer(IDLE_TIMEOUT_MS, () =>
      this.hasReceived || isPageHidden() ? this.startIdleTimer() : this.probe(PROBE_TIMEOUT_MS),
    );
  }

  private probe(timeoutMs: number): void {
    this.hasReceived = false;
    this.call('room.describe').catch(() => {});
    this.setTimer(timeoutMs, () => (this.hasReceived ? this.startIdleTimer() : this.reconnect()));
  }

  private checkConnection(): void {
    if (this.isOpen) this.probe(WAKE_PROBE_TIMEOUT_MS);
    else if (!this.socket) this.connect();
  }
}
