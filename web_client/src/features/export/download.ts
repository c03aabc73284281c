import { type FileRequest, fetchFile } from '../../client/files.ts';
import type { Room } from '../../client/room.ts';
import { el } from '../../ui/dom.ts';

/** Long enough for any browser to have started reading the download. */
const KEEP_DOWNLOAD_MS = 60_000;

export function saveBlob(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  el('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_DOWNLOAD_MS);
}

/** Fetches a file and saves it as `name`. A failure is reported through `room.requestFailed`. */
export async function downloadFile(room: Room, name: string, request: FileRequest = {}): Promise<void> {
  try {
    const { bytes, headers } = await fetchFile(room, name, request);
    saveBlob(new Blob([bytes], { type: headers.get('Content-Type') ?? '' }), name);
  } catch (error) {
    if (!request.signal?.aborted) room.requestFailed.emit(new Error(`${name}: ${(error as Error).message}`));
  }
}
