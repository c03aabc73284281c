// Opening a new room reloads the page. IndexedDB keeps the file, so that its columns can still be changed there.
import type { LoadedFile } from './loaded_file.ts';

const STORE = 'handover';
const KEY = 'last';
/** Storing a larger file would delay the first frame. */
const MAX_BYTES = 32 * 1024 * 1024;

interface StoredUpload extends Omit<LoadedFile, 'file'> {
  room: string;
  /** Not the File, which Safari refuses to store in a private window. */
  content?: { bytes: ArrayBuffer; type: string };
}

function awaitRequest<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Replaces the single stored value with `upload`, and returns the previous one. */
async function swapStoredUpload(upload?: StoredUpload): Promise<StoredUpload | undefined> {
  const opening = indexedDB.open('quadscope');
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await awaitRequest(opening);
  const transaction = database.transaction(STORE, 'readwrite');
  const store = transaction.objectStore(STORE);
  const previous = store.get(KEY);
  if (upload) store.put(upload, KEY);
  else store.delete(KEY);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = reject;
  }).finally(() => database.close());
  return previous.result;
}

/** If site data is blocked, this does nothing, and the new page shows no report. */
export async function storeUpload(room: string, { file, ...loaded }: LoadedFile): Promise<void> {
  try {
    const storesContent = file && loaded.report.ids && file.size <= MAX_BYTES;
    const content = storesContent ? { bytes: await file.arrayBuffer(), type: file.type } : undefined;
    await swapStoredUpload({ ...loaded, room, content });
  } catch {}
}

/** Returns the upload that was stored for `room`, and deletes it from the store. */
export async function takeStoredUpload(room: string): Promise<LoadedFile | undefined> {
  const upload = await swapStoredUpload().catch(() => undefined);
  if (upload?.room !== room) return undefined;
  const { content, ...loaded } = upload;
  return { ...loaded, file: content && new File([content.bytes], loaded.name, { type: content.type }) };
}
