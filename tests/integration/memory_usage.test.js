// Ordering and memory usage of large messages and uploads.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { serializeCall, serverTest, TOKEN } from './support/fixtures.js';
import { binaryPath, getResourceUsage } from './support/server.js';
import { createGuestRoom, startUpload, upload, uploadOrThrow } from './support/uploads.js';
import { waitUntil } from './support/wait.js';

const hasSanitizer = /__[at]san_init/.test(readFileSync(binaryPath, 'latin1'));
const createItems = (x, count) => Array.from({ length: count }, (_, id) => ({ id, x, y: id }));

serverTest('pipelined large messages take effect in order', [], async ({ open }) => {
  const client = await open();
  const nearestQuery = { point: [0, 0], k: 1 };
  // A small message finishes parsing before the larger one that precedes it.
  const counts = [20_000, 3000, 10_000, 3000];
  const calls = counts.map((count, x) => client.call('items.set', { items: createItems(x, count) }));
  client.socket.send(serializeCall('items.set', { items: createItems(9, 3000) }).slice(0, -1));
  calls.push(client.call('query.nearest', nearestQuery));
  const results = await Promise.all(calls);
  assert.deepEqual(results.pop().places, [[3, 0]]);
  assert.deepEqual(
    results.map(({ count }) => count),
    counts,
  );
  assert.equal(client.textMessages.find(({ error }) => error).error.code, -32700);
});

serverTest('memory is returned to the system after large uploads and calls', [], async ({ server, open, t }) => {
  if (hasSanitizer) return t.skip('a sanitizer retains freed memory');
  const client = await open();
  const initialMemory = getResourceUsage(server.pid).memory;
  const items = createItems(1, 200_000);
  const body = `id,x,y\n${items.map(({ id, x, y }) => `point-${id},${x},${y}\n`).join('')}`;
  for (let round = 0; round < 3; round++) {
    await uploadOrThrow(server, { format: 'csv' }, body);
    await client.call('items.set', { items });
  }
  await client.call('scene.set', { scene: 'points', discard: true });
  await waitUntil(() => getResourceUsage(server.pid).memory < initialMemory + 15e6);
});

serverTest("a guest's upload uses memory only for the bytes received", ['--token', TOKEN], async ({ server, t }) => {
  if (hasSanitizer) return t.skip('a sanitizer has its own allocator');
  const guestQuery = { format: 'csv', ...(await createGuestRoom(server)) };
  const initialMemory = getResourceUsage(server.pid).memory;
  const uploads = Array.from({ length: 40 }, () => startUpload(server, guestQuery, { 'content-length': 8e6 }));
  for (const { outgoingRequest, reply } of uploads) {
    reply.catch(() => {});
    await new Promise((resolve) => outgoingRequest.write('x', resolve));
    await server.rpc('stats.get');
  }
  await waitUntil(() => getResourceUsage(server.pid).memory < initialMemory + 10e6);
  assert.ok(
    uploads.every(({ outgoingRequest }) => outgoingRequest.socket.bytesRead === 0 && !outgoingRequest.destroyed),
  );
  for (const { outgoingRequest } of uploads) outgoingRequest.destroy();
});

serverTest("a guest's overlapping boxes take memory linear in their count", ['--token', TOKEN], async ({ server }) => {
  const boxCount = 5000;
  const pairCount = (boxCount * (boxCount - 1)) / 2;
  const guest = await createGuestRoom(server);
  const callAsGuest = (method, params) => server.rpc(method, params, guest);
  const initialPeak = getResourceUsage(server.pid).peakMemory;

  const rows = Array.from({ length: boxCount }, (_, id) => `box-${id},0,0,${10 + (id % 7)},10\n`);
  assert.equal((await upload(server, { format: 'csv', ...guest }, `id,x0,y0,x1,y1\n${rows.join('')}`)).status, 200);
  assert.equal((await callAsGuest('stats.get')).pairs, pairCount);
  await callAsGuest('items.update', { items: [{ id: 'box-0', box: [14, 0, 16, 10] }] });

  // The moved box still touches those that reach x = 14.
  const separateCount = rows.filter((_, id) => id > 0 && id % 7 < 4).length;
  assert.equal((await callAsGuest('stats.get')).pairs, pairCount - separateCount);
  if (!hasSanitizer) {
    const growth = getResourceUsage(server.pid).peakMemory - initialPeak;
    assert.ok(growth < 30e6, `the peak resident memory grew by ${growth} bytes`);
  }

  // This limit exceeds the number of pairs that the room stores.
  const limit = 30_000;
  const { pairs, found, truncated } = await server.rpc('query.pairs', { limit }, { room: guest.room, token: TOKEN });
  assert.deepEqual([found, truncated], [pairCount - separateCount, true]);
  assert.equal(new Set(pairs.map(String)).size, limit);
  assert.ok(pairs.every(([first, second]) => first < second));
});
