// A WebSocket client that records the frames and text messages that it receives.
import { once } from 'node:events';
import WebSocket from 'ws';
import { unwrapResult } from './server.js';
import { waitUntil } from './wait.js';

export class Client {
  frames = [];
  textMessages = [];
  /** Whether to acknowledge each frame that has `requiresAck`. */
  autoAck = true;
  #nextId = 1;
  #pendingCalls = new Map();

  static async open(server, { room, token, protocols = ['quadscope.v1'], ...options } = {}) {
    const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const url = `${server.url.replace('http', 'ws')}ws${room ? `?room=${room}` : ''}`;
    const client = new Client(new WebSocket(url, protocols, { maxPayload: 0, ...options, headers }));
    await once(client.socket, 'open');
    return client;
  }

  constructor(socket) {
    this.socket = socket;
    this.closed = new Promise((resolve) =>
      socket.on('close', (code, reason) => resolve({ code, reason: `${reason}` })),
    );
    this.closed.then(() => {
      for (const resolveCall of this.#pendingCalls.values()) resolveCall({ error: { message: 'the socket closed' } });
    });
    socket.on('error', () => {});
    socket.on('message', (data, isBinary) => (isBinary ? this.#onFrame(data) : this.#onText(JSON.parse(data))));
  }

  #onFrame(data) {
    const frame = {
      size: data.length,
      requiresAck: (data.readUInt16LE(2) & 1) === 1,
      number: data.readUInt32LE(4),
      timeMs: data.readDoubleLE(8),
      receivedMs: Date.now(),
      isPaused: (data[16] & 1) !== 0,
      hasOwnQuery: (data[16] & 2) !== 0,
      hasDensity: (data[16] & 4) !== 0,
    };
    this.frames.push(frame);
    this.lastFrameBytes = data;
    if (this.autoAck && frame.requiresAck) this.notify('stream.ack', { frame: frame.number });
  }

  #onText(message) {
    const resolveCall = this.#pendingCalls.get(message.id);
    if (!resolveCall) return void this.textMessages.push(message);
    this.#pendingCalls.delete(message.id);
    resolveCall(message);
  }

  async call(method, params = {}) {
    const id = `call ${this.#nextId++}`;
    this.socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    return unwrapResult(await new Promise((resolve) => this.#pendingCalls.set(id, resolve)));
  }

  notify(method, params = {}) {
    this.socket.send(JSON.stringify({ jsonrpc: '2.0', method, params }));
  }

  /** Sends `text` unchanged, and resolves with the reply. */
  async exchange(text) {
    this.textMessages = [];
    this.socket.send(text);
    return waitUntil(() => this.textMessages.find((message) => !message.method));
  }

  getNotifications(method) {
    return this.textMessages.filter((message) => message.method === method).map((message) => message.params);
  }

  /** Resolves with the first frame received after `action` starts. */
  async waitForFrameAfter(action) {
    const frameIndex = this.frames.length;
    await action();
    return waitUntil(() => this.frames[frameIndex]);
  }

  startStream(params = {}) {
    return this.waitForFrameAfter(() => this.call('stream.start', { width: 1170, height: 1170, ...params }));
  }

  close() {
    this.socket.terminate();
  }
}
