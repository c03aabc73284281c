// Short-lived clients. Each throws on an unexpected response.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '../../integration/support/client.js';
import { TOKEN } from '../../integration/support/fixtures.js';
import { downloadOrThrow } from '../../integration/support/http.js';
import { createRandom } from '../../integration/support/random.js';
import { upload } from '../../integration/support/uploads.js';
import { generateCsv } from './files.js';

const random = createRandom(2);
const guestCsv = generateCsv(1000);

export async function withClient(server, options, body) {
  const client = await Client.open(server, options);
  try {
    return await body(client);
  } finally {
    client.close();
  }
}

export async function uploadFile(
  server,
  { format, body },
  { expectedStatus = 200, room = 'main', token = TOKEN } = {},
) {
  const { status, error } = await upload(server, { format, discard: true, room, token }, body);
  assert.equal(status, expectedStatus, error?.message);
}

async function sendRawRequest(server, header, body = '') {
  const socket = connect(server.port, '127.0.0.1').on('error', () => {});
  await once(socket, 'connect');
  socket.write(`${header}\r\nHost: localhost\r\n\r\n`);
  await new Promise((resolve) => socket.write(body, resolve));
  return socket;
}

/** Resolves with the socket, once half of the file is sent. */
export function startPartialUpload(server, { body }) {
  const header = `PUT /data HTTP/1.1\r\nAuthorization: Bearer ${TOKEN}\r\nContent-Length: ${body.length}`;
  return sendRawRequest(server, header, body.subarray(0, body.length >> 1));
}

export async function abortDownload(server, path) {
  (await sendRawRequest(server, `GET ${path} HTTP/1.1`)).resetAndDestroy();
}

/** Resolves with the socket of a viewer that has stopped reading. */
export async function openStalledViewer(server, ack) {
  const viewer = await Client.open(server);
  await viewer.startStream({ ack });
  viewer.socket.pause();
  return viewer.socket._socket;
}

const disconnectModes = [
  (viewer) => {
    viewer.socket.close(1000);
    return viewer.closed;
  },
  (viewer) => viewer.socket._socket.resetAndDestroy(),
  async (viewer) => {
    viewer.socket.pause();
    await delay(500);
  },
  (viewer) => viewer.socket.send('{"jsonrpc":', { fin: false }),
];

/** Loads the page, streams, zooms twice with its own query, and disconnects in the mode that `clientIndex` selects. */
export async function runViewerClient(server, clientIndex) {
  await downloadOrThrow(server, '/');
  await withClient(server, {}, async (viewer) => {
    const [x0, y0, x1, y1] = (await viewer.call('room.describe')).world;
    await viewer.call('stats.subscribe');
    await viewer.startStream({ width: 400 + Math.floor(2000 * random()), fps: 15 });
    for (const fraction of [0.4, 0.05]) {
      const [x, y] = [x0 + 0.6 * random() * (x1 - x0), y0 + 0.6 * random() * (y1 - y0)];
      const view = [x, y, x + fraction * (x1 - x0), y + fraction * (y1 - y0)];
      await viewer.waitForFrameAfter(() => viewer.call('view.set', { view, query: view }));
      await delay(150);
    }
    await disconnectModes[clientIndex % disconnectModes.length](viewer);
  });
}

/** Creates and uses a room, which later expires. Resolves with false if the guest room limit is reached. */
export async function runGuestClient(server, clientIndex) {
  const params = { seed: clientIndex };
  const credentials = await withClient(server, {}, (client) => client.call('room.create', { params })).catch((error) =>
    assert.match(error.message, /limit of \d+ guest rooms/),
  );
  if (!credentials) return false;
  await withClient(server, credentials, async (guest) => {
    await guest.startStream({ fps: 10 });
    await guest.waitForFrameAfter(() => uploadFile(server, guestCsv, credentials));
    // A room that is left running ticks for another minute.
    if (clientIndex % 5 !== 0) await guest.call('sim.pause');
  });
  return true;
}
