import { delay } from '../util/delay.ts';
import type { Room } from './room.ts';
import { getAuthHeaders } from './tokens.ts';
import { getRouteUrl } from './url.ts';

export interface FileRequest {
  query?: Record<string, string | number>;
  signal?: AbortSignal;
  /** Receives the downloaded fraction, from 0 to 1. */
  onProgress?(fraction: number): void;
}

export interface RoomFile {
  bytes: ArrayBuffer;
  headers: Headers;
}

/** An HTTP error response to a file request. */
export class FileError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const MAX_ATTEMPTS = 4;
const RETRY_MS = 500;
const RETRYABLE_STATUSES = [429, 503];
/**
 * Fetches a file of the room, such as `rocks.glb`. Waits until the connection is live, and retries transient errors.
 * Rejects with a FileError on an HTTP error, and with the signal's reason on abort.
 */
export async function fetchFile(room: Room, name: string, request: FileRequest = {}): Promise<RoomFile> {
  const url = getRouteUrl(name);
  for (const [key, value] of Object.entries(request.query ?? {})) url.searchParams.set(key, String(value));
  for (let attempt = 1; ; attempt++) {
    await room.stateChanged.waitUntil(() => room.state === 'live', request.signal);
    try {
      return await fetchOnce(url, request);
    } catch (error) {
      const isTransient =
        error instanceof FileError ? RETRYABLE_STATUSES.includes(error.status) : error instanceof TypeError;
      if (!isTransient || attempt === MAX_ATTEMPTS) throw error;
    }
    await delay(attempt * RETRY_MS);
  }
}

async function fetchOnce(url: URL, { signal, onProgress }: FileRequest): Promise<RoomFile> {
  // With no-cache the browser caches the file, and revalidates its ETag on each request.
  const response = await fetch(url, { signal, cache: 'no-cache', headers: getAuthHeaders() });
  const { ok, status, headers, body } = response;
  if (!ok) {
    const reply: { error?: { message?: string } } = await response.json().catch(() => ({}));
    throw new FileError(status, reply.error?.message ?? `HTTP ${status}`);
  }
  const totalBytes = Number(headers.get('Content-Length'));
  let receivedBytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      receivedBytes += chunk.length;
      // A compressing proxy sends no Content-Length, or that of the compressed body.
      if (totalBytes) onProgress?.(Math.min(1, receivedBytes / totalBytes));
      controller.enqueue(chunk);
    },
  });
  return { bytes: await new Response(body?.pipeThrough(counter)).arrayBuffer(), headers };
}
