import type { HttpTarget } from '../../client/http_call.ts';
import { getRouteUrl } from '../../client/url.ts';
import type { ImportOptions, UploadError, UploadReport } from '../../protocol/upload.ts';
import { uploadText as text } from './messages.ts';

/** With `uncertainty`, the room may or may not have loaded the file, and the string gives the cause. */
export type UploadResult = { report: UploadReport } | { status: number; error: UploadError } | { uncertainty: string };

function readResult({ status, response }: XMLHttpRequest): UploadResult {
  if (status === 200 && response) return { report: response };
  // The connection can break after the server has read the whole body, and before the browser reports it as sent.
  if (status === 0 || status === 200) return { uncertainty: text.noReply };
  const error: UploadError | undefined = response?.error;
  // A proxy's reply is not JSON. Its 5xx may follow a request that it had forwarded.
  if (!error && status >= 500) return { uncertainty: text.proxyError(status) };
  if (error?.was_forwarded) return { uncertainty: text.originLost };
  return { status, error: error ?? { message: text.httpError(status) } };
}

/** Sends a file to a room. It uses XMLHttpRequest, since fetch reports no upload progress. */
export function putFile(
  file: File,
  options: ImportOptions,
  { room, headers }: HttpTarget,
  onProgress: (fraction: number) => void,
  signal: AbortSignal,
): Promise<UploadResult> {
  const url = getRouteUrl('data', room);
  for (const [name, value] of Object.entries({ ...options, name: file.name })) url.searchParams.set(name, value);
  const request = new XMLHttpRequest();
  request.open('PUT', url);
  request.responseType = 'json';
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
  request.upload.onload = () => onProgress(1);
  signal.addEventListener('abort', () => request.abort());
  return new Promise((resolve) => {
    request.onloadend = () => resolve(readResult(request));
    request.send(file);
  });
}
