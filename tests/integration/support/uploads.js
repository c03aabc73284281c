import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

export const MIB = 1 << 20;

/**
 * Starts `PUT /data`, by default with a chunked body, which the caller writes to `outgoingRequest`.
 * `query` has the options, and may have the `room` and its `token`.
 */
export function startUpload(server, { token, ...query }, headers = {}) {
  const outgoingRequest = request(`${server.url}data?${new URLSearchParams(query)}`, {
    method: 'PUT',
    headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
    agent: false,
  });
  const reply = once(outgoingRequest, 'response').then(async ([response]) => ({
    status: response.statusCode,
    ...JSON.parse(await text(response)),
  }));
  // A server that rejects the upload may close the connection before the body is written.
  outgoingRequest.on('error', () => {});
  return { outgoingRequest, reply };
}

/** Resolves with the reply's members and its `status`. */
export function upload(server, query, body, headers) {
  const { outgoingRequest, reply } = startUpload(server, query, headers);
  outgoingRequest.end(body);
  return reply;
}

/** Like `upload`, but throws unless the status is 200. */
export async function uploadOrThrow(server, query, body) {
  const reply = await upload(server, query, body);
  assert.equal(reply.status, 200, reply.error?.message);
  return reply;
}

export async function createGuestRoom(server) {
  const { room, token } = await server.rpc('room.create', { params: { count: 0 } });
  return { room, token };
}

/** A CSV file of one point, padded to exactly `byteCount` bytes. */
export function createPaddedCsv(byteCount) {
  const file = Buffer.alloc(byteCount, 'a');
  file.write('x,y,padding\n1,2,');
  return file;
}
