import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';

export const upgradeRequest = [
  'GET /ws HTTP/1.1',
  'Host: localhost',
  'Connection: upgrade',
  'Upgrade: websocket',
  'Sec-WebSocket-Version: 13',
  `Sec-WebSocket-Key: ${'A'.repeat(22)}==`,
  '\r\n',
].join('\r\n');

/** Unlike fetch, this can set any header. It opens a new connection unless `options.agent` is set. */
export async function sendHttpRequest(
  server,
  path,
  { body, method = body === undefined ? 'GET' : 'POST', ...options } = {},
) {
  const outgoingRequest = request({ host: '127.0.0.1', port: server.port, path, method, agent: false, ...options });
  // A server that rejects the request may close the connection before the body is written.
  outgoingRequest.on('error', () => {}).end(body);
  const [response] = await once(outgoingRequest, 'response');
  const bytes = Buffer.concat(await response.toArray());
  return {
    status: response.statusCode,
    headers: response.headers,
    bytes,
    // Decoded on demand, so that a timed download does not include the decoding.
    get text() {
      return bytes.toString();
    },
  };
}

/** Resolves with the response body. Throws unless the status is 200. */
export async function downloadOrThrow(server, path, options) {
  const { status, bytes } = await sendHttpRequest(server, path, options);
  assert.equal(status, 200, `${path}: status=${status}, body=${bytes.subarray(0, 200)}`);
  return bytes;
}
