// One client address cannot exhaust the rooms or connections, and the owner keeps access.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { test } from 'node:test';
import { Client } from './support/client.js';
import { assertRpcError, isThroughEdge, serializeCall, serverTest, TOKEN, tokenArgs } from './support/fixtures.js';
import { sendHttpRequest, upgradeRequest } from './support/http.js';
import { runProgram, startServer } from './support/server.js';
import { waitUntil } from './support/wait.js';

const owner = { token: TOKEN };

/** Creates guest rooms until one is rejected. Returns their count and the error. */
async function createRoomsUntilRejected(server, requestOptions) {
  const body = serializeCall('room.create', { params: { count: 0 } });
  for (let roomCount = 0; roomCount <= 100; roomCount++) {
    const { error } = JSON.parse((await sendHttpRequest(server, '/rpc', { body, ...requestOptions })).text);
    if (error) return `${roomCount} ${error.code} ${error.message}`;
  }
  assert.fail('no room was rejected');
}

serverTest('one client address is limited to 60 of the 100 guest rooms', tokenArgs, async ({ server }) => {
  assert.match(await createRoomsUntilRejected(server, {}), /^60 -32002 this client address .* 60 guest rooms/);
  assert.match(await createRoomsUntilRejected(server, { localAddress: '127.0.0.2' }), /^40 -32002 .*100 guest rooms/);
  await server.rpc('room.create', {}, owner);
  assert.equal(await server.getMetric('rooms'), 102);
});

const proxyArgs = [...tokenArgs, '--public-url', 'https://example.org/'];
serverTest('behind a proxy, the address is the one that the proxy added', proxyArgs, async ({ server }) => {
  const createFrom = (addresses) => createRoomsUntilRejected(server, { headers: { 'x-forwarded-for': addresses } });
  assert.match(await createFrom('2001:db8::1'), /^60 /);
  assert.match(await createFrom('192.0.2.1, 2001:db8::2'), /^0 /);
  assert.match(await createFrom('2001:db8::1, 192.0.2.1'), /^40 /);
});

serverTest('--guest-rooms 0 turns guest rooms off', [...tokenArgs, '--guest-rooms', '0'], async ({ server }) => {
  await assertRpcError(server.rpc('room.create'), -32002, /turned off/);
  await server.rpc('room.create', {}, owner);
});

const twoRoomArgs = [...tokenArgs, '--guest-rooms', '2'];
serverTest('the owner lists and deletes rooms, and a guest its own', twoRoomArgs, async ({ server, open }) => {
  const first = await server.rpc('room.create', { scene: 'boxes', name: 'first' });
  const second = await server.rpc('room.create');
  await assertRpcError(server.rpc('room.create'), -32002, /limit of 2 guest rooms/);
  const viewer = await open({ room: first.room });
  await viewer.startStream();
  const listRooms = async () => (await server.rpc('room.list', {}, owner)).rooms;
  const { memory_bytes, ...entry } = await waitUntil(async () =>
    (await listRooms()).find((room) => room.viewers === 1),
  );
  assert.deepEqual(entry, { room: first.room, name: 'first', scene: 'boxes', viewers: 1, is_guest: true });
  assert.ok(memory_bytes > 10_000 * 16, 'at least the coordinates of its boxes');

  await assertRpcError(server.rpc('room.delete', { room: first.room }, second), -32001, /another room/);
  await assertRpcError(server.rpc('room.delete', { room: 'main' }, owner), -32602, /other than main/);
  await server.rpc('room.delete', { room: first.room }, owner);
  assert.deepEqual(await viewer.closed, { code: 1001, reason: 'the room has ended' });
  await assertRpcError(server.rpc('room.delete', { room: first.room }, owner), -32602, /existing room/);
  assert.deepEqual(await (await open(second)).call('room.delete', { room: second.room }), {});
  assert.deepEqual(
    (await listRooms()).map(({ room, is_guest }) => [room, is_guest]),
    [['main', false]],
  );
  await server.rpc('room.create');
});

/** Opens WebSockets from `localAddress` until one is rejected, and returns that response. */
async function connectUntilRejected(server, sockets, localAddress) {
  const emptyPong = Buffer.from([0x8a, 0x80, 0, 0, 0, 0]);
  const requestUpgrade = async () => {
    const socket = connect({ port: server.port, host: '127.0.0.1', localAddress }).on('error', () => {});
    socket.write(upgradeRequest);
    const response = `${await once(socket, 'data')}`;
    if (!response.startsWith('HTTP/1.1 101')) {
      socket.destroy();
      return response;
    }
    sockets.push(socket.on('data', () => socket.write(emptyPong)));
  };
  while (sockets.length <= 12_000) {
    const errorResponse = (await Promise.all(Array.from({ length: 20 }, requestUpgrade))).find(Boolean);
    if (errorResponse) return errorResponse;
  }
  assert.fail('no connection was rejected');
}

const openFileLimit = Number((await runProgram('bash', ['-c', 'ulimit -Hn'])).stdout);

for (const [fileLimit, connectionLimit] of [
  [2_760, 2_400],
  [14_000, 12_000],
]) {
  const skip =
    (isThroughEdge && 'it starts a server of its own') ||
    (openFileLimit < fileLimit && `this machine allows fewer than ${fileLimit} open files`);
  test(`at ${connectionLimit} connections, the owner and health checks are still served`, { skip }, async (t) => {
    const server = await startServer(tokenArgs, { launcher: ['prlimit', `--nofile=${fileLimit}`] });
    const sockets = [];
    t.after(() => {
      for (const socket of sockets) socket.destroy();
      return server.stop();
    });
    assert.match(await connectUntilRejected(server, sockets, '127.0.0.1'), /^HTTP\/1.1 503.*this client address/s);
    assert.equal(sockets.length, (connectionLimit / 12) * 11);
    assert.match(await connectUntilRejected(server, sockets, '127.0.0.2'), RegExp(`503.*${connectionLimit} conn`, 's'));
    assert.equal(sockets.length, connectionLimit);

    // Open more idle sockets than there are reserved connections.
    for (let count = 0; count < connectionLimit / 12; count++) {
      sockets.push(connect(server.port, '127.0.0.1').on('error', () => {}));
      await once(sockets.at(-1), 'connect');
    }
    for (const path of ['/healthz', '/metrics', '/'])
      assert.equal((await sendHttpRequest(server, path)).status, 200, path);
    await server.rpc('sim.pause', {}, owner);
    const protocols = ['quadscope.v1', `quadscope.bearer.${Buffer.from(TOKEN).toString('hex')}`];
    const browser = await Client.open(server, { protocols });
    assert.equal((await browser.call('room.describe')).can_control, true);
    browser.close();

    await assert.rejects(Client.open(server, { localAddress: '127.0.0.2' }), /503/);
    sockets[0].destroy();
    (await waitUntil(() => Client.open(server, { localAddress: '127.0.0.2' }).catch(() => undefined))).close();
  });
}
